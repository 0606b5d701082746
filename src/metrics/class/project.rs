//! Resolves the names that the classes of one release use, and measures each class.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{Access, Receiver};
use super::declared::{Class, ClassMember, DetachedMethod, FileClasses, Mention};
use super::design::{ClassMeasures, MeasuredClass};
use crate::model::Snapshot;

/// No more of a class's ancestors are looked at, which also ends a circle.
const MOST_ANCESTORS: usize = 32;

/// The classes of a release, by place. `files` has an item for each of the snapshot's.
pub fn classes(snapshot: &Snapshot, files: &[Arc<FileClasses>]) -> Vec<MeasuredClass> {
    let index = ClassIndex::new(snapshot, files);
    let (designs, uses): (Vec<ClassMeasures>, Vec<FxHashSet<usize>>) =
        (0..index.classes.len()).into_par_iter().map(|class| index.measure(class)).unzip();
    let (mut users, mut children) = (vec![Vec::new(); designs.len()], vec![0.0; designs.len()]);
    for (class, entry) in index.classes.iter().enumerate() {
        uses[class].iter().for_each(|&used| users[used].push(class));
        entry.parents.iter().for_each(|&parent| children[parent] += 1.0);
    }
    let measured = |(at, (entry, design)): (usize, (&ProjectClass<'_>, ClassMeasures))| MeasuredClass {
        name: entry.class.full_name.clone(),
        package: entry.class.package.clone(),
        parts: std::iter::once((entry.file, entry.class.tokens.clone()))
            .chain(entry.detached.iter().map(|(file, method)| (*file, method.tokens.clone())))
            .collect(),
        design: ClassMeasures {
            children: if files[entry.file].rules.inheritance { children[at] } else { f32::NAN },
            afferent: users[at].len() as f32,
            efferent: uses[at].len() as f32,
            coupled: (uses[at].len() + users[at].iter().filter(|user| !uses[at].contains(user)).count())
                as f32,
            ..design
        },
    };
    index.classes.iter().zip(designs).enumerate().map(measured).collect()
}

/// A class among all of the release's.
struct ProjectClass<'a> {
    file: usize,
    class: &'a Class,
    outer: Option<usize>,
    /// The project's classes that it inherits from.
    parents: Vec<usize>,
    has_foreign_parent: bool,
    detached: Vec<(usize, &'a DetachedMethod)>,
    /// Each with the file that has its body.
    members: Vec<(usize, ClassMember)>,
}

struct ClassIndex<'a> {
    snapshot: &'a Snapshot,
    files: &'a [Arc<FileClasses>],
    classes: Vec<ProjectClass<'a>>,
    by_name: FxHashMap<u32, Vec<usize>>,
}

/// The type of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ExpressionType {
    Class(usize),
    /// One from outside the project, by its name.
    Foreign(u32),
    Unknown,
}

/// What one class's methods use.
#[derive(Default)]
struct Usage {
    classes: FxHashSet<usize>,
    calls: FxHashSet<(ExpressionType, u32, usize)>,
    foreign_data: FxHashSet<(usize, u32)>,
}

impl<'a> ClassIndex<'a> {
    fn new(snapshot: &'a Snapshot, files: &'a [Arc<FileClasses>]) -> Self {
        let mut index = Self { snapshot, files, classes: Vec::new(), by_name: FxHashMap::default() };
        for (file, declared) in files.iter().enumerate() {
            let first = index.classes.len();
            for class in &declared.classes {
                index.by_name.entry(class.name).or_default().push(index.classes.len());
                index.classes.push(ProjectClass {
                    file,
                    class,
                    outer: class.outer.map(|outer| first + outer),
                    parents: Vec::new(),
                    has_foreign_parent: false,
                    detached: Vec::new(),
                    members: class.members.iter().map(|member| (file, member.clone())).collect(),
                });
            }
        }
        for at in 0..index.classes.len() {
            let ProjectClass { file, class, .. } = index.classes[at];
            for &parent in
                class.parents.iter().filter(|_| files[file].rules.inheritance && !class.is_interface)
            {
                match index.resolve(file, parent).filter(|&parent| parent != at) {
                    Some(parent) if index.classes[parent].class.is_interface => {}
                    Some(parent) => index.classes[at].parents.push(parent),
                    None => index.classes[at].has_foreign_parent = true,
                }
            }
        }
        for (file, method) in
            files.iter().enumerate().flat_map(|(file, found)| found.detached.iter().map(move |it| (file, it)))
        {
            let Some(class) = index.resolve(file, method.class) else { continue };
            let ProjectClass { members, detached, .. } = &mut index.classes[class];
            detached.push((file, method));
            let declares_it = |known: &&mut (usize, ClassMember)| {
                known.1.is_method && known.1.body.is_none() && known.1.name == method.member.name
            };
            match members.iter_mut().find(declares_it) {
                Some(known) => {
                    *known = (file, ClassMember { is_public: known.1.is_public, ..method.member.clone() })
                }
                None => members.push((file, method.member.clone())),
            }
        }
        index
    }

    /// The class that a name means in a file. Of several it is the one in that file, else in its package, else
    /// the nearest by path. One in another package counts only if the file names that package.
    fn resolve(&self, from: usize, mention: Mention) -> Option<usize> {
        let (file, paths) = (&self.files[from], &self.snapshot.files);
        let qualifier = mention.qualifier.or_else(|| file.imports.get(&mention.name).copied());
        let is_visible = |&&at: &&usize| {
            let ProjectClass { file: home, class, .. } = self.classes[at];
            let is_near = class.outer.is_none()
                && (!self.files[home].is_namespaced || file.package.starts_with(&*class.package));
            paths[home].parsed.family == paths[from].parsed.family
                && qualifier
                    .map_or(home == from || is_near || file.names.contains(&class.qualifier), |name| {
                        name == class.qualifier
                    })
        };
        let nearness = |&&at: &&usize| {
            let ProjectClass { file: home, class, .. } = self.classes[at];
            let common =
                paths[home].path.bytes().zip(paths[from].path.bytes()).take_while(|(a, b)| a == b).count();
            (home == from, class.package == file.package, common)
        };
        self.by_name.get(&mention.name)?.iter().rev().filter(is_visible).max_by_key(nearness).copied()
    }

    fn type_of(&self, file: usize, name: Option<u32>) -> ExpressionType {
        name.map_or(ExpressionType::Unknown, |name| {
            self.resolve(file, Mention { name, qualifier: None })
                .map_or(ExpressionType::Foreign(name), ExpressionType::Class)
        })
    }

    /// A class and its ancestors, nearest first, each with its distance.
    fn ancestry(&self, class: usize) -> Vec<(usize, usize)> {
        let (mut all, mut done) = (vec![(class, 0)], 0);
        while let Some(&(class, distance)) = all.get(done).filter(|_| all.len() < MOST_ANCESTORS) {
            all.extend(self.classes[class].parents.iter().map(|&parent| (parent, distance + 1)));
            done += 1;
        }
        all
    }

    /// The member that an access means in a class or its ancestors, with the class and the file that have it.
    fn member(&self, class: usize, access: &Access) -> Option<(usize, usize, &ClassMember)> {
        self.ancestry(class).into_iter().find_map(|(class, _)| {
            let is_it = |known: &&(usize, ClassMember)| {
                known.1.name == access.name && known.1.is_method == access.arguments.is_some()
            };
            self.classes[class].members.iter().find(is_it).map(|(file, member)| (class, *file, member))
        })
    }

    /// Follows the accesses of one method of `class`, and gives the names of the class's fields among them.
    fn follow(
        &self,
        class: usize,
        (file, body): (usize, &[Access]),
        related: &[usize],
        usage: &mut Usage,
    ) -> Vec<u32> {
        let (mut types, mut fields) = (Vec::with_capacity(body.len()), Vec::new());
        let declares_fields = self.files[file].rules.declared_types;
        for access in body {
            let on = match access.receiver {
                Receiver::Implied | Receiver::This => ExpressionType::Class(class),
                Receiver::Typed(name) => self.type_of(file, Some(name)),
                Receiver::Result(at) => types[at],
                Receiver::Unknown => ExpressionType::Unknown,
            };
            let is_implied = access.receiver == Receiver::Implied;
            let found = match on {
                ExpressionType::Class(_) if is_implied && !declares_fields => None,
                ExpressionType::Class(class) => {
                    std::iter::successors(Some(class), |&at| self.classes[at].outer.filter(|_| is_implied))
                        .find_map(|class| self.member(class, access))
                }
                _ => None,
            };
            let (owner, gives) = match found {
                Some((owner, home, member)) => {
                    let is_in_signature = |&mention: &Mention| self.resolve(home, mention);
                    usage.classes.extend(member.signature.iter().filter_map(is_in_signature).chain([owner]));
                    usage.foreign_data.extend(
                        (member.is_data && !related.contains(&owner)).then_some((owner, member.name)),
                    );
                    (ExpressionType::Class(owner), self.type_of(home, member.type_name))
                }
                None if is_implied => (ExpressionType::Unknown, self.type_of(file, Some(access.name))),
                None => (on, ExpressionType::Unknown),
            };
            let is_own = owner == ExpressionType::Class(class);
            match access.arguments {
                Some(_) if is_own && found.is_some() => {}
                Some(arguments) => _ = usage.calls.insert((owner, access.name, arguments)),
                // Without declarations, a field is whatever the methods reach through their object.
                None if is_own && (found.is_some() || !declares_fields) => fields.push(access.name),
                None => {}
            }
            types.push(gives);
        }
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    /// The measures that can be read from one class alone, and the other classes that it uses.
    fn measure(&self, class: usize) -> (ClassMeasures, FxHashSet<usize>) {
        let (entry, ancestry) = (&self.classes[class], self.ancestry(class));
        let rules = self.files[entry.file].rules;
        let outers = std::iter::successors(entry.outer, |&at| self.classes[at].outer);
        let related: Vec<usize> = ancestry.iter().map(|found| found.0).chain(outers).collect();
        let mut usage = Usage::default();
        let detached = entry.detached.iter().map(|(file, method)| (*file, &method.mentions));
        for (file, mentions) in std::iter::once((entry.file, &entry.class.mentions)).chain(detached) {
            usage.classes.extend(mentions.iter().filter_map(|&mention| self.resolve(file, mention)));
        }
        let methods = entry.members.iter().filter(|member| member.1.is_method);
        let used: Vec<Vec<u32>> = methods
            .map(|(file, method)| {
                self.follow(class, (*file, method.body.as_deref().unwrap_or_default()), &related, &mut usage)
            })
            .collect();
        usage.classes.remove(&class);

        let count = |wanted: fn(&ClassMember) -> bool| {
            entry.members.iter().filter(|member| wanted(&member.1)).count() as f32
        };
        let used_fields: FxHashSet<u32> = used.iter().flatten().copied().collect();
        let declared = entry.members.iter().filter(|member| !member.1.is_method).map(|member| member.1.name);
        let sharing = |at: usize| {
            used[..at].iter().filter(|other| used[at].iter().any(|field| other.contains(field))).count()
        };
        let if_typed = |value: f32| if rules.declared_types { value } else { f32::NAN };
        let depth = ancestry
            .iter()
            .map(|&(at, distance)| 1 + distance + usize::from(self.classes[at].has_foreign_parent))
            .max();
        let design = ClassMeasures {
            methods: used.len() as f32,
            public_methods: count(|it| it.is_method && it.is_public),
            accessors: count(|it| it.is_method && it.is_public && it.is_data),
            fields: declared.chain(used_fields.iter().copied()).collect::<FxHashSet<_>>().len() as f32,
            public_attributes: if_typed(count(|it| !it.is_method && it.is_public && it.is_data)),
            depth: depth.filter(|_| rules.inheritance).map_or(f32::NAN, |depth| depth as f32),
            called: usage.calls.len() as f32,
            pairs: (used.len() * used.len().saturating_sub(1) / 2) as f32,
            sharing_pairs: (0..used.len()).map(sharing).sum::<usize>() as f32,
            field_uses: used.iter().map(Vec::len).sum::<usize>() as f32,
            used_fields: used_fields.len() as f32,
            foreign_data: if_typed(usage.foreign_data.len() as f32),
            providers: if_typed(
                usage.foreign_data.iter().map(|found| found.0).collect::<FxHashSet<_>>().len() as f32,
            ),
            ..ClassMeasures::default()
        };
        (design, usage.classes)
    }
}

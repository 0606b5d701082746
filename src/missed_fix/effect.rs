//! Sees whether a copy has an edit's effect already, by other means than the edit.

use super::candidate::Candidate;
use super::signals::{Signal, Signals};
use crate::edit::{Part, Side};
use crate::model::{EditKind, token_id};
use crate::syntax::{Node, Op, Scope, StatementKind, Syntax};

/// How many statements before the place are looked at for calls that make the test.
const CALLS_BEFORE: usize = 4;
/// How many statements after the place are followed.
const MOST_AHEAD: usize = 12;

/// Whether the edit releases a variable that is null wherever the copy's place is reached.
pub fn is_pointless(candidate: &Candidate<'_>) -> bool {
    let Candidate { counterpart, edit, site, .. } = candidate;
    let (new, copy) = (counterpart.revision.new, counterpart.copy);
    let inside = (site.side == Side::Inside).then_some(site.statement);
    let Some(branch) = inside.or(copy.statements[site.statement].parent).map(|at| &copy.statements[at])
    else {
        return false;
    };
    let is_null = |operand: u64| branch.head.op == Op::Not && branch.head.children[0].hash() == operand;
    let brought = edit.parts.iter().filter_map(|part| part.new_place());
    let read: Vec<u64> =
        brought.flat_map(|at| operands(&counterpart.names.translate(&new.statements[at].head))).collect();
    edit.kind == Some(EditKind::Release)
        && branch.kind == StatementKind::Branch
        && !read.is_empty()
        && read.into_iter().all(is_null)
}

pub fn signals(candidate: &Candidate<'_>, scope: Scope<'_>, signals: &mut Signals) {
    let Candidate { counterpart, edit, site, .. } = candidate;
    let (new, copy) = (counterpart.revision.new, counterpart.copy);
    let gap = match site.side {
        Side::At | Side::Before => site.statement,
        Side::Inside => site.statement + 1,
        Side::After => copy.statements[site.statement].end,
    };
    let place = Place { copy, scope, site: site.statement, gap };
    let known: Vec<u64> = edit
        .parts
        .iter()
        .filter_map(|part| part.old())
        .flat_map(|at| simple_tests(&counterpart.revision.old.statements[at].head))
        .map(test_hash)
        .collect();
    let is_new = |test: &&Node| !known.contains(&test_hash(test));
    let brought =
        edit.parts.iter().filter(|part| !matches!(part, Part::Moved(..))).filter_map(|part| part.new_place());
    let branches = brought.clone().filter(|&at| matches!(new.statements[at].kind, StatementKind::Branch));
    let tests: Vec<Node> = branches
        .flat_map(|at| simple_tests(&new.statements[at].head))
        .filter(is_new)
        .map(|test| counterpart.names.translate(test))
        .collect();
    if !tests.is_empty() && edit.delta.removed.iter().all(|term| !term.op.is_word()) {
        let found: Option<Vec<String>> = tests.iter().map(|test| place.makes(test)).collect();
        signals.explain(Signal::Tested, found.and_then(|found| found.into_iter().next()));
        signals.set(Signal::TestedOtherwise, tests.iter().any(|test| place.tests_operands_of(test)));
    }
    let is_held = |at: usize| copy.statements.iter().any(|theirs| theirs.hash == new.statements[at].hash);
    let is_own = signals.get(Signal::SameFunction) > 0.0 || !copy.is_function;
    signals.set(Signal::Holds, !is_own && brought.clone().next().is_some() && brought.clone().all(is_held));
    let name = candidate.file.function_at(candidate.token()).map(|it| token_id(it.name.as_bytes()));
    let is_recursive = signals.get(Signal::Namesake) == 1.0;
    signals.set(
        Signal::CallsCopy,
        !is_recursive && edit.delta.added.iter().any(|term| term.called && Some(term.id) == name),
    );
    if matches!(edit.kind, Some(EditKind::Release | EditKind::Addition)) {
        let actions = brought.filter(|&at| new.statements[at].kind == StatementKind::Plain);
        let done: Option<Vec<String>> = actions
            .map(|at| {
                place.does(
                    &counterpart.names.translate(&new.statements[at].head),
                    edit.kind == Some(EditKind::Release),
                )
            })
            .collect();
        signals.explain(Signal::DoneAnyway, done.and_then(|done| done.into_iter().next()));
    }
}

/// The tests that a condition is made of, without their negations.
fn simple_tests(condition: &Node) -> Vec<&Node> {
    match condition.op {
        Op::And | Op::Or | Op::Not => condition.children.iter().flat_map(simple_tests).collect(),
        _ => vec![condition],
    }
}

/// Equal for a test and its opposite.
fn test_hash(test: &Node) -> u64 {
    if test.op == Op::LessOrEqual { test.clone().negated().hash() } else { test.hash() }
}

/// The variables and fields that an expression reads.
fn operands(node: &Node) -> Vec<u64> {
    match node.op {
        Op::Name | Op::Member => vec![node.hash()],
        Op::Call => {
            node.children[1..].iter().chain(node.children[0].children.first()).flat_map(operands).collect()
        }
        _ => node.children.iter().flat_map(operands).collect(),
    }
}

/// Where in a copy an edit would go.
struct Place<'a> {
    copy: &'a Syntax,
    scope: Scope<'a>,
    site: usize,
    /// The first statement that would run after it.
    gap: usize,
}

impl Place<'_> {
    /// The statements that run on every way to the place, nearest first.
    fn dominators(&self) -> impl Iterator<Item = usize> + '_ {
        let statements = &self.copy.statements;
        let holds_site = |at: usize| (at..statements[at].end).contains(&self.site);
        (0..self.gap.min(statements.len()))
            .rev()
            .filter(move |&at| statements[at].parent.is_none_or(holds_site))
    }

    /// The same, up to the last one that gives one of a test's operands its value.
    fn since_assigned<'s>(&'s self, test: &Node) -> impl Iterator<Item = usize> + 's {
        let read = operands(test);
        let assigns = move |at: usize| {
            let statement = &self.copy.statements[at];
            let inside = if statement.end <= self.gap { at..statement.end } else { at..at + 1 };
            let mut nodes = inside.flat_map(|at| self.copy.statements[at].head.walk());
            nodes.any(|node| {
                matches!(node.op, Op::Assign | Op::Update) && read.contains(&node.children[0].hash())
            })
        };
        self.dominators().scan(false, move |stop, at| (!std::mem::replace(stop, assigns(at))).then_some(at))
    }

    /// Whether a branch decides if the place is reached.
    fn guards(&self, at: usize) -> bool {
        let (statements, own) = (&self.copy.statements, &self.copy.statements[at]);
        matches!(own.kind, StatementKind::Branch | StatementKind::Loop)
            && (self.site < own.end
                || self.copy.children(Some(at)).any(|child| statements[child].kind.exits()))
    }

    /// Where the copy makes a test already.
    fn makes(&self, test: &Node) -> Option<String> {
        let (wanted, statements) = (test_hash(test), &self.copy.statements);
        let is_it = |other: &Node| {
            // A guard that asks a function about just this variable, as in `isNull(x)`.
            let asks = test.op == Op::Name
                && other.op == Op::Call
                && matches!(&other.children[..], [_, only] if only.hash() == wanted);
            test_hash(other) == wanted || asks
        };
        let makes = |&at: &usize| match self.guards(at) {
            true => simple_tests(&statements[at].head).into_iter().any(is_it),
            false if statements[at].kind != StatementKind::Plain => false,
            false => statements[at]
                .head
                .walk()
                .any(|it| it.op == Op::Not && is_it(&it.children[0]) || it.op.is_comparison() && is_it(it)),
        };
        let next = (self.gap..statements.len()).take(2);
        if let Some(at) = self.since_assigned(test).find(makes) {
            return Some(format!(
                "but the copy makes this test at line {}",
                self.copy.line(statements[at].tokens.start)
            ));
        }
        let calls = self
            .since_assigned(test)
            .take(CALLS_BEFORE)
            .chain(next)
            .flat_map(|at| statements[at].head.walk());
        let call = calls.filter(|it| it.op == Op::Call).find(|call| self.callee_makes(call, test))?;
        Some(format!(
            "but `{}`, which the copy calls, makes this test",
            self.copy.text(call.callee()?.token as usize)
        ))
    }

    /// Whether the function that a call calls starts by making a test of one of its arguments.
    fn callee_makes(&self, call: &Node, test: &Node) -> bool {
        let (read, arguments) = (operands(test), &call.children[1..]);
        let is_passed = |it: &Node| test.walk().any(|node| node.hash() == it.hash());
        let Some(callee) = arguments
            .iter()
            .any(is_passed)
            .then(|| self.scope.called(call))
            .flatten()
            .filter(|_| !read.is_empty())
        else {
            return false;
        };
        let parameters = callee.declarations.iter().filter(|it| it.is_parameter && it.statement == 0).rev();
        let passed: Vec<(u32, &Node)> =
            parameters.zip(arguments.iter().rev()).map(|(it, argument)| (it.name, argument)).collect();
        let as_called = |node: &Node| {
            passed.iter().find(|it| node.op == Op::Name && it.0 == node.id).map(|it| it.1.clone())
        };
        let branches = callee
            .children(Some(0))
            .take(MOST_AHEAD)
            .map(|at| &callee.statements[at])
            .filter(|it| it.kind == StatementKind::Branch);
        branches
            .flat_map(|it| simple_tests(&it.head))
            .any(|other| test_hash(&other.replaced(&as_called)) == test_hash(test))
    }

    fn tests_operands_of(&self, test: &Node) -> bool {
        let read = operands(test);
        let reads_all = |at: usize| {
            let mut tests = simple_tests(&self.copy.statements[at].head).into_iter().map(operands);
            tests.any(|theirs| read.iter().all(|operand| theirs.contains(operand)))
        };
        !read.is_empty() && self.since_assigned(test).any(|at| self.guards(at) && reads_all(at))
    }

    /// Where the copy does what an added statement does: on leaving in any case, or on its way on from the place.
    fn does(&self, action: &Node, releases: bool) -> Option<String> {
        let statements = &self.copy.statements;
        let deed = action.walk().find(|it| it.op == Op::Call || it.op == Op::Assign).unwrap_or(action).hash();
        let is_it = |&at: &usize| statements[at].head.walk().any(|it| it.hash() == deed);
        let read = operands(action);
        let cleans_up = |&at: &usize| {
            let own = &statements[at];
            let holder = if own.kind == StatementKind::Clause { own.parent.unwrap_or(at) } else { at };
            let covers = at < self.gap && own.kind == StatementKind::Plain
                || (holder..statements[holder].end).contains(&self.site)
                || statements[holder].end == self.gap;
            let owns = || {
                self.copy
                    .declarations
                    .iter()
                    .any(|it| it.statement == at && read.contains(&Node::leaf(Op::Name, it.name, 0).hash()))
            };
            let inside = if own.kind == StatementKind::Compound { at..at + 1 } else { at..own.end };
            own.cleans_up && covers && (releases && owns() || inside.into_iter().any(|at| is_it(&at)))
        };
        let block = statements.get(self.site).and_then(|it| {
            if self.gap == self.site + 1 && it.end > self.gap { Some(self.site) } else { it.parent }
        });
        let earlier = self
            .since_assigned(action)
            .take(CALLS_BEFORE)
            .filter(|&at| statements[at].parent == block && releases);
        let at = (0..statements.len())
            .find(cleans_up)
            .or_else(|| self.ahead().into_iter().chain(earlier).find(is_it))?;
        Some(format!("but the copy does this at line {}", self.copy.line(statements[at].tokens.start)))
    }

    /// The statements that surely run after the place, following a jump to its label.
    fn ahead(&self) -> Vec<usize> {
        let statements = &self.copy.statements;
        let (mut ahead, mut at) = (Vec::new(), self.gap);
        while let Some(statement) = statements.get(at).filter(|_| ahead.len() < MOST_AHEAD) {
            let is_skipped = matches!(statement.kind, StatementKind::Else | StatementKind::Clause);
            ahead.extend((!is_skipped).then_some(at));
            let label = statement.terms.iter().find(|term| term.op == Op::Name).map(|term| term.id);
            let is_target = |it: &usize| {
                statements[*it].kind == StatementKind::Label
                    && statements[*it].terms.first().map(|term| term.id) == label
            };
            at = match statement.kind {
                StatementKind::Jump => (at..statements.len()).find(is_target).unwrap_or(usize::MAX),
                // Past a branch that may leave, nothing is sure.
                _ if !is_skipped && statements[at..statement.end].iter().any(|it| it.kind.exits()) => break,
                _ => statement.end,
            };
        }
        ahead
    }
}

//! The columns of a class, and the counts that they are read from.

use std::ops::Range;
use std::sync::Arc;

use crate::metrics::column::{Metric, metric, ratio};

/// An attribute is a field that is not constant; an accessor is a short method named `get…`, `set…` or `is…`.
#[rustfmt::skip]
pub const CLASS: &[Metric<ClassMeasures>] = &[
    metric("static_wmc", "Methods and constructors, with or without a body, each of weight 1.", |d| d.methods),
    metric("static_dit", "1, and 1 for each ancestor on the longest way up. A parent outside the project ends the count. Unknown without inheritance.", |d| d.depth),
    metric("static_noc", "Classes that name it as a parent. Unknown without inheritance.", |d| d.children),
    metric("static_cbo", "The project's classes that it uses or that use it.", |d| d.coupled),
    metric("static_rfc", "Its methods, and the distinct other methods that they call.", |d| d.methods + d.called),
    metric("static_lcom", "Pairs of its methods that share no field, less those that share one, or 0.", |d| (d.pairs - 2.0 * d.sharing_pairs).max(0.0)),
    metric("static_ca", "The project's classes that use it.", |d| d.afferent),
    metric("static_ce", "The project's classes that it names, or whose members it reaches.", |d| d.efferent),
    metric("static_npm", "Public methods.", |d| d.public_methods),
    metric("static_fields", "Fields.", |d| d.fields),
    metric("static_lcom3", "Henderson-Sellers' lack of cohesion; unknown without a field and two methods.", |d| ratio(d.methods - ratio(d.field_uses, d.fields), d.methods - 1.0)),
    metric("static_tcc", "Tight class cohesion: the share of pairs of methods that share a field.", |d| ratio(d.sharing_pairs, d.pairs)),
    metric("static_atfd", "Access to foreign data: attributes and accessors of unrelated classes of the project that it uses. Unknown without declared types.", |d| d.foreign_data),
    metric("static_fdp", "Foreign data providers: the classes that have those.", |d| d.providers),
    metric("static_laa", "Locality of attribute accesses: its own fields that it uses, over those and the foreign ones.", |d| ratio(d.used_fields, d.used_fields + d.foreign_data)),
    metric("static_noam", "Public accessors.", |d| d.accessors),
    metric("static_nopa", "Public attributes.", |d| d.public_attributes),
    metric("static_woc", "Weight of class: public methods that are no accessors, over all public methods and attributes.", |d| ratio(d.public_methods - d.accessors, d.public_methods + d.public_attributes)),
];

/// What [`CLASS`] is read from. NaN stands for unknown.
#[derive(Clone, Copy, Default)]
pub struct ClassMeasures {
    pub(super) methods: f32,
    pub(super) public_methods: f32,
    pub(super) accessors: f32,
    pub(super) fields: f32,
    pub(super) public_attributes: f32,
    pub(super) depth: f32,
    pub(super) children: f32,
    pub(super) afferent: f32,
    pub(super) efferent: f32,
    pub(super) coupled: f32,
    pub(super) called: f32,
    pub(super) pairs: f32,
    pub(super) sharing_pairs: f32,
    /// For each method the fields that it uses, summed.
    pub(super) field_uses: f32,
    pub(super) used_fields: f32,
    pub(super) foreign_data: f32,
    pub(super) providers: f32,
}

/// One class of a release.
pub struct MeasuredClass {
    /// With its namespace and the types round it.
    pub name: String,
    /// Its namespace, or else its folder.
    pub package: Arc<str>,
    /// Its declaration and then the methods that stand apart from it, each as a file's index and tokens.
    pub parts: Vec<(usize, Range<u32>)>,
    /// Its measures.
    pub design: ClassMeasures,
}

//! The measures of classes: Chidamber and Kemerer's (1994), coupling, and those of cohesion and foreign data
//! by which Lanza and Marinescu (2006) find smells. There is no compiler, so only what the source of one
//! release declares is known.

mod accesses;
mod declared;
mod design;
mod project;

pub use declared::{ClassReader, FileClasses};
pub use design::{CLASS, ClassMeasures, MeasuredClass};
pub use project::classes;

//! Object ids: keeping those that the file gives, generating the rest, and resolving references.

use std::collections::HashMap;

use super::Object;
use super::reader::Reader;
use super::values::Located;

/// The `id` of an object, a joint or a placement.
pub type Id = i64;

/// What an id refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    /// -1: the viewer's body for a camera, and the fixed world for a joint.
    #[default]
    Outside,
    /// The platform, whose id is 0 unless an object has that.
    Platform,
    /// An index into the world's objects.
    Object(usize),
}

/// For each written id, the one object that has it, or `None` if several do.
#[derive(Clone, Debug, Default)]
pub struct IdTable(HashMap<Id, Option<usize>>);

impl IdTable {
    /// Gives a fresh id to each object that has none, or has one that was used earlier.
    pub fn assign(objects: &mut [Object]) -> Self {
        let mut owners = HashMap::new();
        let mut last_id = objects.iter().filter_map(|object| object.common.id).fold(0, Id::max);
        for (index, object) in objects.iter_mut().enumerate() {
            let kept = object.common.id.filter(|&id| {
                owners.entry(id).and_modify(|owner| *owner = None).or_insert(Some(index)).is_some()
            });
            object.id = kept.unwrap_or_else(|| {
                last_id += 1;
                last_id
            });
        }
        Self(owners)
    }

    pub fn find(&self, id: Id) -> Result<Target, String> {
        match self.0.get(&id) {
            _ if id == -1 => Ok(Target::Outside),
            Some(Some(index)) => Ok(Target::Object(*index)),
            Some(None) => {
                Err(format!("more than one object has the id {id}, so it is unclear which is meant"))
            }
            None if id == 0 => Ok(Target::Platform),
            None => Err(format!("no object has the id {id}")),
        }
    }

    pub(crate) fn resolve(&self, reference: Option<&Located<Id>>, reader: &mut Reader<'_>) -> Target {
        let Some(reference) = reference else { return Target::Outside };
        self.find(reference.value).unwrap_or_else(|why| {
            reader.error(reference.span, why);
            Target::Outside
        })
    }
}

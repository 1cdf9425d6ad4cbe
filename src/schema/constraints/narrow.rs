//! What a schema asks of one given object, which has chosen among the arms of its union.

use std::{borrow::Cow, collections::HashSet};

use super::{Branch, Constraints, lists_values};
use crate::support::json::{Json, Kind};

impl<'a> Constraints<'a> {
    /// Leaves out the arms that the object's tag rules out. If one arm with members is left, it applies for certain.
    pub fn for_object(&self, object: Json<'_>) -> Cow<'_, Self> {
        let has_members = |branch: &Branch| branch.schema.get("properties").is_some();
        if !object.is(Kind::Object) || self.branches.iter().all(|branch| branch.is_certain) {
            return Cow::Borrowed(self);
        }
        let tags: Vec<_> = self.branches.iter().map(|branch| self.tags_given(*branch, object)).collect();
        // A value that no arm lists is a mistake, and chooses nothing.
        let mut fitting: Vec<&Tag> = tags.iter().flatten().filter(|tag| tag.fits).collect();
        if fitting.iter().any(|tag| tag.is_constant) {
            fitting.retain(|tag| tag.is_constant);
        }
        let choosing: HashSet<&str> = fitting.iter().map(|tag| &*tag.name).collect();
        let mut branches = Vec::new();
        for (branch, tags) in self.branches.iter().zip(&tags) {
            if tags.iter().all(|tag| tag.fits || !choosing.contains(&*tag.name)) {
                branches.push(*branch);
            }
        }
        let mut objects = branches.iter_mut().filter(|branch| has_members(branch));
        match (objects.next(), objects.next()) {
            (None, _) => return Cow::Borrowed(self),
            (Some(only), None) => only.is_certain = true,
            _ => {}
        }
        Cow::Owned(Self { document: self.document.clone(), branches })
    }

    /// The object's members for which an arm lists values.
    fn tags_given(&self, arm: Branch<'a>, object: Json<'_>) -> Vec<Tag<'a>> {
        let mut tags = Vec::new();
        let Some(document) = self.document.as_ref().filter(|_| !arm.is_certain) else { return tags };
        for (name, schema) in arm.schema.entries("properties") {
            if let Some(value) = object.member(&name)
                && lists_values(schema)
            {
                let fits = document.choice_spelled(schema, &value.plain()).is_some();
                tags.push(Tag { name, fits, is_constant: schema.items("enum").nth(1).is_none() });
            }
        }
        tags
    }
}

struct Tag<'a> {
    name: Cow<'a, str>,
    fits: bool,
    /// The arm lists only one value, as it does for a real tag and not for an ordinary enum.
    is_constant: bool,
}

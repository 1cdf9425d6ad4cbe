//! The objects of a union: what they have in common, and what tells them apart.

use std::{borrow::Cow, collections::HashMap};

use super::summary;
use crate::{
    schema::{
        References,
        place::{Arm, Field},
    },
    support::text::some_of,
};

/// One of the objects that a place may hold.
pub(super) struct Form<'f, 'a> {
    pub arm: &'f Arm<'a>,
    pub fields: Vec<Field<'a>>,
}

/// Takes out the fields that are declared once for all the forms. One that only some of them require stays in those.
pub(super) fn take_common_fields<'a>(forms: &mut [Form<'_, 'a>]) -> Vec<Field<'a>> {
    let key = |field: &Field<'a>| (field.place.name.clone(), field.place.addresses());
    // How many forms have each field, and how many require it.
    let mut counts: HashMap<_, (usize, usize)> = HashMap::new();
    for field in forms.iter().flat_map(|form| &form.fields) {
        let (having, requiring) = counts.entry(key(field)).or_default();
        *having += 1;
        *requiring += usize::from(field.is_required);
    }
    let all = forms.len();
    let mut common = Vec::new();
    for (index, form) in forms.iter_mut().enumerate() {
        for field in std::mem::take(&mut form.fields) {
            let (having, requiring) = counts[&key(&field)];
            if having == all && index == 0 {
                common.push(Field { place: field.place.clone(), is_required: requiring == all });
            }
            if having < all || (field.is_required && requiring < all) {
                form.fields.push(field);
            }
        }
    }
    common
}

/// The member whose listed values tell all the forms apart, and those values for each form.
pub(super) fn tag_of<'a>(forms: &[Form<'_, 'a>], references: &References<'a>) -> Option<(Cow<'a, str>, Vec<String>)> {
    const MAX_CANDIDATES: usize = 64;
    let values_in = |form: &Form<'_, 'a>, name: &str| -> Option<String> {
        let field = form.fields.iter().find(|field| field.place.name == name)?;
        let mut values = Vec::new();
        for arm in field.place.arms(references) {
            values.extend(arm.choices()?.iter().map(summary::plain));
        }
        Some(some_of(values, 8).replace(", ", "|"))
    };
    for field in forms.first()?.fields.iter().take(MAX_CANDIDATES) {
        let name = &field.place.name;
        let Some(values) = forms.iter().map(|form| values_in(form, name)).collect::<Option<Vec<_>>>() else { continue };
        if values.iter().enumerate().all(|(index, value)| !values[..index].contains(value)) {
            return Some((name.clone(), values));
        }
    }
    None
}

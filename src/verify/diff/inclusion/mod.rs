//! Asks whether one schema, the wide side, accepts every value that another, the narrow side, does.
//!
//! Each pair here is narrow first. What the wide side refuses is a gap, worded as a change from old to new.

mod keywords;
mod unions;

use std::collections::{HashMap, HashSet};

use super::{
    Change,
    Severity::{Breaking, Unknown, Wording},
    arm::{Arm, arms},
    likeness::{Comparer, Likeness},
};
use crate::{
    schema::{Address, References},
    support::json::Json,
};

const MAX_DEPTH: usize = 64;
const MAX_GAPS: usize = 200;
const MAX_STEPS: usize = 200_000;
/// How many schemas are tried as the counterpart of one, beside the one in the same position.
const MAX_COUNTERPARTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

impl Role {
    /// The change that breaks callers, and then the one that does not.
    pub fn directions(self) -> [Direction; 2] {
        match self {
            Self::Input => [Direction::Narrowed, Direction::Widened],
            Self::Output => [Direction::Widened, Direction::Narrowed],
        }
    }
}

/// The change that is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// The narrow side is the old one, so a gap is a value that is no longer accepted.
    Narrowed,
    Widened,
}

impl Direction {
    /// Turns an old and a new thing into the narrow and the wide one, and back.
    fn order<T>(self, [one, two]: [T; 2]) -> [T; 2] {
        if self == Self::Narrowed { [one, two] } else { [two, one] }
    }
}

pub struct Inclusion<'a> {
    documents: [&'a References<'a>; 2],
    comparer: Comparer<'a>,
    role: Role,
    direction: Direction,
    /// Each pair's gaps, with the path at which it was first met.
    compared: HashMap<[Vec<Address>; 2], (String, Vec<Change>)>,
    depth: usize,
    budget: usize,
}

impl<'a> Inclusion<'a> {
    pub fn gaps_between(old_and_new: [&'a References<'a>; 2], role: Role, direction: Direction) -> Vec<Change> {
        let documents = direction.order(old_and_new);
        let comparer = Comparer::new(documents);
        Self { documents, comparer, role, direction, compared: HashMap::new(), depth: 0, budget: MAX_STEPS }
            .gaps(if role == Role::Output { "output" } else { "" }, documents.map(|document| vec![document.root()]))
    }

    /// A gap, with its wording for a new schema that has become narrower and for one that has become wider.
    fn gap(&self, path: &str, narrower: impl Into<String>, wider: impl Into<String>) -> Change {
        Change::new(Breaking, path, if self.direction == Direction::Narrowed { narrower.into() } else { wider.into() })
    }

    /// A keyword of the wide side whose effect is not worked out. If only that side has it, it is at most a gap.
    fn untold(&self, path: &str, keyword: &str, is_one_sided: bool) -> Change {
        let [_, harmless] = self.role.directions();
        match is_one_sided && self.direction == harmless {
            true => self.of_one_side(path, keyword),
            false => Change::new(Unknown, path, format!("`{keyword}` differs, and the effect cannot be told")),
        }
    }

    fn of_one_side(&self, path: &str, keyword: &str) -> Change {
        self.gap(path, format!("it has a new {keyword}"), format!("its {keyword} was removed"))
    }

    /// A part that is not compared by its values, and whose descriptions changed.
    fn reworded(path: &str) -> Change {
        Change::new(Wording, path, "wording inside it changed")
    }

    /// Compares each pair once, since shared definitions can be reached by exponentially many paths.
    fn gaps(&mut self, path: &str, sides: [Vec<Json<'a>>; 2]) -> Vec<Change> {
        if sides.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let key = sides.each_ref().map(|schemas| schemas.iter().copied().map(Address::of).collect());
        if let Some((first_path, gaps)) = self.compared.get(&key) {
            let rest = |gap: &Change| gap.path.strip_prefix(first_path).unwrap_or_default().to_owned();
            return gaps.iter().map(|gap| Change { path: format!("{path}{}", rest(gap)), ..gap.clone() }).collect();
        }
        // A pair that is met again inside itself is recursion, and adds nothing.
        self.compared.insert(key.clone(), (path.to_owned(), Vec::new()));
        self.depth += 1;
        let mut gaps = self.of_schemas(path, &sides);
        self.depth -= 1;
        let mut seen = HashSet::new();
        gaps.retain(|gap| seen.insert((gap.path.clone(), gap.what.clone())));
        if gaps.len() > MAX_GAPS {
            gaps.sort_by_key(|gap| gap.severity);
            gaps.truncate(MAX_GAPS);
        }
        self.compared.insert(key, (path.to_owned(), gaps.clone()));
        gaps
    }

    fn of_schemas(&mut self, path: &str, sides: &[Vec<Json<'a>>; 2]) -> Vec<Change> {
        let [narrow, wide] = [0, 1].map(|side| arms(self.documents[side], &sides[side], 0, &mut self.budget));
        if let Some((narrow, wide)) = narrow.zip(wide).filter(|_| self.depth <= MAX_DEPTH) {
            return [self.of_wording(path, [&narrow, &wide]), self.of_unions(path, &narrow, &wide)].concat();
        }
        match self.likeness(sides, None) {
            Likeness::Same => Vec::new(),
            Likeness::Reworded => vec![Self::reworded(path)],
            Likeness::Different => {
                vec![Change::new(Unknown, path, "its references cannot be followed, or are too intricate to compare")]
            }
        }
    }

    /// How far each schema of the wide side has its like on the narrow side, which then asks no less.
    fn likeness(&mut self, [narrow, wide]: &[Vec<Json<'a>>; 2], only: Option<&'static str>) -> Likeness {
        let nearest = |(at, schema): (usize, &Json<'a>)| {
            let counterparts = narrow.get(at).into_iter().chain(narrow.iter().take(MAX_COUNTERPARTS));
            let mut found = counterparts.map(|other| self.comparer.compare([*other, *schema], only));
            found.find(|likeness| *likeness != Likeness::Different).unwrap_or(Likeness::Different)
        };
        wide.iter().enumerate().map(nearest).max().unwrap_or(Likeness::Same)
    }

    fn of_wording(&self, path: &str, sides: [&[Arm<'a>]; 2]) -> Vec<Change> {
        let change = |keyword| {
            let firsts = sides.map(|arms| arms.iter().find_map(|arm| arm.all(keyword).next()));
            Change::of_wording(if path.is_empty() { "input" } else { path }, keyword, self.direction.order(firsts))
        };
        ["description", "default"].into_iter().filter_map(change).collect()
    }
}

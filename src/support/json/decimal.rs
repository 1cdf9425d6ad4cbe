//! The exact value of a JSON number. A double cannot tell 2^63 - 1 from its neighbours.

use std::{cmp::Ordering, fmt, ops::Neg};

/// The most zeros that are written out in place of an exponent, so that `1e999999999` stays short.
const MAX_ZEROS: i128 = 400;
/// Exponents are clamped to this, so that sums of them cannot overflow.
const MAX_EXPONENT: i128 = i128::MAX / 4;

/// The number `digits` × 10^`exponent`. Each value has one representation, so the derived equality is exact.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    is_negative: bool,
    /// With no zero at either end. Zero itself has none.
    digits: String,
    exponent: i128,
}

impl Decimal {
    /// Reads a number that is valid JSON.
    pub(super) fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let on_overflow = if exponent.starts_with('-') { -MAX_EXPONENT } else { MAX_EXPONENT };
        let exponent = exponent.parse().unwrap_or(on_overflow).clamp(-MAX_EXPONENT, MAX_EXPONENT);
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let magnitude = Self::from_digits(&[whole, fraction].concat(), exponent - fraction.len() as i128);
        if mantissa.starts_with('-') { -magnitude } else { magnitude }
    }

    fn from_digits(digits: &str, exponent: i128) -> Self {
        let significant = digits.trim_matches('0');
        if significant.is_empty() {
            return Self::default();
        }
        let trailing_zeros = digits.len() - digits.trim_end_matches('0').len();
        Self { is_negative: false, digits: significant.to_owned(), exponent: exponent + trailing_zeros as i128 }
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.to_string().parse().ok()
    }

    /// How many digits stand before the point. For a number below 0.1, minus the zeros that follow the point.
    fn whole_digits(&self) -> i128 {
        self.digits.len() as i128 + self.exponent
    }

    /// The least integer that is greater. `None` if that would take too many digits to write.
    pub fn next_integer(&self) -> Option<Self> {
        if self.exponent > MAX_ZEROS {
            return None;
        }
        // The magnitude without its fraction, after a zero that can take a carry.
        let mut whole: Vec<u8> = [b"0", self.digits.as_bytes()].concat();
        whole.resize(1 + self.whole_digits().max(0) as usize, b'0');
        if !self.is_negative {
            add_one(&mut whole);
        } else if self.is_integer() {
            subtract_one(&mut whole);
        }
        let magnitude = Self::from_digits(str::from_utf8(&whole).ok()?, 0);
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// `None` if the divisor is zero, or has more than 37 significant digits.
    pub fn is_multiple_of(&self, divisor: &Self) -> Option<bool> {
        let modulus = divisor.digits.parse().ok().filter(|modulus: &u128| *modulus < u128::MAX / 10)?;
        if self.digits.is_empty() {
            return Some(true);
        }
        if self.exponent < divisor.exponent {
            return Some(false);
        }
        // Each zero adds a factor of 2 and one of 5, and the modulus has fewer than 128 of either.
        let zeros = (self.exponent - divisor.exponent).min(128) as usize;
        let mut remainder = 0;
        for digit in self.digits.bytes().chain(std::iter::repeat_n(b'0', zeros)) {
            remainder = (remainder * 10 + u128::from(digit - b'0')) % modulus;
        }
        Some(remainder == 0)
    }

    fn sign(&self) -> i8 {
        if self.is_negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }
}

fn add_one(digits: &mut [u8]) {
    for digit in digits.iter_mut().rev() {
        if *digit != b'9' {
            *digit += 1;
            return;
        }
        *digit = b'0';
    }
}

fn subtract_one(digits: &mut [u8]) {
    for digit in digits.iter_mut().rev() {
        if *digit != b'0' {
            *digit -= 1;
            return;
        }
        *digit = b'9';
    }
}

impl From<usize> for Decimal {
    fn from(count: usize) -> Self {
        Self::from_digits(&count.to_string(), 0)
    }
}

impl Neg for Decimal {
    type Output = Self;

    fn neg(self) -> Self {
        Self { is_negative: self.sign() > 0, ..self }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_magnitude = self.whole_digits().cmp(&other.whole_digits()).then_with(|| self.digits.cmp(&other.digits));
        let within_sign = if self.is_negative { by_magnitude.reverse() } else { by_magnitude };
        self.sign().cmp(&other.sign()).then(within_sign)
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The plain spelling, as in `1000` and `0.00001`. Only a number with very many zeros gets an exponent.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { digits, exponent, .. } = self;
        let sign = if self.is_negative { "-" } else { "" };
        let whole_digits = self.whole_digits();
        if digits.is_empty() {
            f.write_str("0")
        } else if *exponent > MAX_ZEROS || whole_digits < -MAX_ZEROS {
            write!(f, "{sign}{digits}e{exponent}")
        } else if self.is_integer() {
            write!(f, "{sign}{digits}{}", "0".repeat(*exponent as usize))
        } else if whole_digits > 0 {
            let (whole, fraction) = digits.split_at(whole_digits as usize);
            write!(f, "{sign}{whole}.{fraction}")
        } else {
            write!(f, "{sign}0.{}{digits}", "0".repeat(-whole_digits as usize))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::seeded;

    #[test]
    fn every_spelling_gives_the_plain_one() {
        for (written, plain) in [
            ("1e-05", "0.00001"),
            ("1.50E+3", "1500"),
            ("-0.0", "0"),
            ("0e99", "0"),
            ("-12.340", "-12.34"),
            ("9223372036854775807.0", "9223372036854775807"),
            ("10e999999999", "1e1000000000"),
        ] {
            assert_eq!(Decimal::parse(written).to_string(), plain);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_agrees_with_integer_arithmetic(one in -1200i64..1200, two in -30i64..30, places in 0u32..4) {
            let [first, second] = [one, two].map(|units| Decimal::parse(&format!("{units}e-{places}")));
            prop_assert_eq!(first.cmp(&second), one.cmp(&two));
            prop_assert_eq!(first.next_integer().unwrap().to_i64(), Some(one.div_euclid(10i64.pow(places)) + 1));
            prop_assert_eq!(first.is_multiple_of(&second), one.checked_rem(two).map(|remainder| remainder == 0));
            prop_assert_eq!(Decimal::parse(&first.to_string()), first);
        }
    }
}

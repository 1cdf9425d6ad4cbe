//! What comes back from the browser.

use super::site::{Site, visit};
use crate::support::*;

/// Logs in by pasting the redirect, changed.
fn paste(change: impl FnOnce(String) -> String) -> (Site, Outcome) {
    let site = Site::new();
    let mut login = site.server.command("login SERVER").env("BROWSER", "./no-such-browser").spawn();
    let redirect = visit(&login.wait_for("/authorize?")).unwrap();
    login.send(change(redirect) + "\n");
    (site, login.wait())
}

#[test]
fn a_redirect_with_two_issuers_or_to_another_place_is_not_redeemed() {
    let cases = [("?", "?iss=https://other.invalid&", "more than one iss"), ("/callback", "/other", "redirect URI")];
    each(cases, |(from, to, reason)| {
        let (site, outcome) = paste(|redirect| redirect.replace(from, to));
        outcome.fails(4, "oauth-login").says(reason);
        assert!(site.grants().is_empty());
    });
}

#[test]
fn a_parameter_without_a_value_counts_as_absent() {
    paste(|redirect| redirect + "&error=").1.exits(0);
}

#[test]
fn a_paste_may_lack_the_scheme_or_be_the_query_alone() {
    each(["://", "?"], |cut| paste(|redirect| redirect.split_once(cut).unwrap().1.to_owned()).1.exits(0));
}

#[test]
fn the_state_has_at_least_160_bits() {
    assert!(Site::new().logged_in().requests("/authorize")[0]["state"].len() * 6 >= 160);
}

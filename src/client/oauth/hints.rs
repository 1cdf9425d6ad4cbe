//! What to do about an error of the authorization, token or registration endpoint.

use crate::support::problem::Problem;

/// The end of a hint where we cannot log in, though the server would take a token that was obtained in another way.
pub(super) const OR_TOKEN: &str = "or get a token in another way, and give it with --token";

const REDIRECT_URI: &str = "give a redirect URI that the authorization server allows for this client, such \
    as --redirect-uri http://localhost:8080/callback";

/// An OAuth error response (RFC 6749, 4.1.2.1 and 5.2).
pub(super) struct OauthError<'a> {
    pub code: &'a str,
    pub description: &'a str,
}

impl OauthError<'_> {
    fn mentions(&self, word: &str) -> bool {
        self.code.contains(word) || self.description.to_lowercase().contains(word)
    }

    /// Microsoft Entra ID also refuses the parameter as `invalid_request`. A "resource owner" is the user.
    fn refuses_resource(&self) -> bool {
        let names_it = self.mentions("resource") && !self.mentions("resource owner");
        self.code == "invalid_target" || (names_it && matches!(self.code, "invalid_request" | "invalid_resource"))
    }

    /// Adds the hint for this error. `resource` is the parameter of that name, if it was sent.
    pub fn explain(&self, problem: Problem, resource: Option<&str>) -> Problem {
        if self.refuses_resource() {
            let Some(resource) = resource else {
                return problem.hint("the authorization server wants the resource: log in without --no-resource");
            };
            return problem.with_evidence("resource", resource).hint(
                "register that resource with the authorization server, to the trailing slash; if it takes no such \
                 parameter, as with Microsoft Entra ID, add --no-resource",
            );
        }
        if self.mentions("redirect") {
            return problem.hint(REDIRECT_URI);
        }
        if self.code == "invalid_scope" {
            return problem.hint("choose the scopes with --scope");
        }
        problem
    }
}

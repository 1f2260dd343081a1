use std::fmt;
use std::str::FromStr;

use crate::ParseError;

words! {
    /// One thing that an API key may be given.
    Permission { Publish = "publish", Read = "read", Provision = "provision", Metrics = "metrics", Manage = "manage" }
}

/// The scopes of an API key, spelt with commas between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scopes(u8);

impl Scopes {
    /// `manage` takes in everything but `publish`.
    pub fn allow(self, wanted: Permission) -> bool {
        self.name(wanted) || (wanted != Permission::Publish && self.name(Permission::Manage))
    }

    /// Those that it was given.
    pub fn named(self) -> impl Iterator<Item = Permission> {
        Permission::ALL.iter().copied().filter(move |one| self.name(*one))
    }

    fn name(self, permission: Permission) -> bool {
        self.0 & (1 << permission as u8) != 0
    }
}

impl Default for Scopes {
    fn default() -> Self {
        Self(1 << Permission::Publish as u8)
    }
}

impl FromIterator<Permission> for Scopes {
    fn from_iter<I: IntoIterator<Item = Permission>>(permissions: I) -> Self {
        Self(permissions.into_iter().fold(0, |all, one| all | 1 << one as u8))
    }
}

impl FromStr for Scopes {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.split(',').map(|word| word.trim().parse::<Permission>()).collect()
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.named().map(Permission::as_str).collect();
        formatter.write_str(&words.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(scopes: Scopes) -> Vec<&'static str> {
        Permission::ALL.iter().filter(|one| scopes.allow(**one)).map(|one| one.as_str()).collect()
    }

    #[test]
    fn manage_has_all_but_publish_and_the_default_is_publish_alone() {
        assert_eq!(allowed("manage".parse().unwrap()), ["read", "provision", "metrics", "manage"]);
        assert_eq!(allowed(Scopes::default()), ["publish"]);
    }

    #[test]
    fn scopes_are_spelt_in_one_order_and_unknown_ones_are_refused() {
        assert_eq!("read, publish".parse::<Scopes>().unwrap().to_string(), "publish,read");
        assert!("read,admin".parse::<Scopes>().is_err());
    }
}

use crate::limits;

/// Types under this prefix are Sealpost's own.
pub const RESERVED_PREFIX: &str = "webhook.";
pub const TEST_TYPE: &str = "webhook.test";

words! {
    /// Whom an event type or an endpoint belongs to.
    Scope { Workspace = "workspace", Instance = "instance" }
}

impl Scope {
    /// Of what belongs to this workspace, or with `None` to the instance.
    pub fn of_owner(workspace: Option<&str>) -> Self {
        if workspace.is_some() { Self::Workspace } else { Self::Instance }
    }

    /// Whether an endpoint of this scope may subscribe to a type of scope `of_type`.
    pub fn takes(self, of_type: Scope) -> bool {
        self == Scope::Instance || of_type == Scope::Workspace
    }
}

/// Whether `text` can be a workspace's id or an event type's name.
pub fn is_name(text: &str) -> bool {
    (1..=limits::ID_CHARS).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte))
}

/// One entry of a subscription: a type's name, a prefix such as `link.*`, or `*`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern<'a> {
    Exact(&'a str),
    Prefix(&'a str),
}

impl<'a> Pattern<'a> {
    pub fn new(text: &'a str) -> Self {
        match text.strip_suffix('*') {
            Some(prefix) if prefix.is_empty() || prefix.ends_with(['.', ':']) => Self::Prefix(prefix),
            _ => Self::Exact(text),
        }
    }

    pub fn matches(self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => name == exact,
            Self::Prefix("") => !name.starts_with(RESERVED_PREFIX),
            Self::Prefix(prefix) => name.starts_with(prefix),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_segments_and_the_star_leaves_out_built_in_types() {
        for (pattern, name, expected) in [
            ("link.created", "link.created", true),
            ("link", "link.created", false),
            ("link.*", "link.a.b", true),
            ("link.*", "linked.a", false),
            ("link*", "link.created", false),
            ("*", "link.created", true),
            ("*", "webhook.test", false),
            ("webhook.*", "webhook.test", true),
        ] {
            assert_eq!(Pattern::new(pattern).matches(name), expected, "{pattern} on {name}");
        }
    }
}

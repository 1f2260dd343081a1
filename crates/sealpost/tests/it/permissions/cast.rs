//! One caller of each role and kind of key, and sets of them.

use crate::harness::*;

/// A set of callers, with a bit for each. Members, visitors and bound keys belong to the usual workspace.
pub type Who = u32;

pub const NOBODY: Who = 0;
pub const STRANGER: Who = 1;
pub const PUBLISH_KEY: Who = 1 << 1;
pub const READ_KEY: Who = 1 << 2;
pub const PROVISION_KEY: Who = 1 << 3;
pub const METRICS_KEY: Who = 1 << 4;
pub const MANAGE_KEY: Who = 1 << 5;
/// With every scope.
pub const BOUND_KEY: Who = 1 << 6;
const INSTANCE_OWNER: Who = 1 << 7;
const INSTANCE_ADMIN: Who = 1 << 8;
const NON_MEMBER: Who = 1 << 9;
const WORKSPACE_OWNER: Who = 1 << 10;
const WORKSPACE_ADMIN: Who = 1 << 11;
pub const EDITOR: Who = 1 << 12;
const VIEWER: Who = 1 << 13;
const VIEWER_WHO_IS_ADMIN_ELSEWHERE: Who = 1 << 14;
pub const PORTAL_ADMIN: Who = 1 << 15;
const PORTAL_VIEWER: Who = 1 << 16;
/// These three have all that can be had in [`OTHER`], and nothing else.
pub const OTHER_KEY: Who = 1 << 17;
pub const OTHER_OWNER: Who = 1 << 18;
const OTHER_PORTAL_ADMIN: Who = 1 << 19;

pub const EVERYONE: Who = Who::MAX;
pub const KEYS: Who = PUBLISH_KEY | READ_KEY | PROVISION_KEY | METRICS_KEY | MANAGE_KEY | BOUND_KEY | OTHER_KEY;
pub const STAFF: Who = INSTANCE_OWNER | INSTANCE_ADMIN;
pub const ADMINS: Who = STAFF | WORKSPACE_OWNER | WORKSPACE_ADMIN;
pub const ONLOOKERS: Who = EDITOR | VIEWER | VIEWER_WHO_IS_ADMIN_ELSEWHERE | PORTAL_VIEWER;
pub const VISITORS: Who = PORTAL_ADMIN | PORTAL_VIEWER | OTHER_PORTAL_ADMIN;
pub const USERS: Who = !(STRANGER | KEYS | VISITORS);
pub const OUTSIDERS: Who = OTHER_KEY | OTHER_OWNER | OTHER_PORTAL_ADMIN;

pub const OTHER: &str = "other";

enum Pass {
    None,
    Key(String),
    Password,
    Portal(&'static str, &'static str),
}

pub struct Player {
    pub who: Who,
    /// For a user, their email.
    pub name: String,
    pub client: Client,
    pass: Pass,
}

pub struct Cast(pub Vec<Player>);

impl Cast {
    pub async fn new(owner: &Client) -> Self {
        let mut passes =
            vec![(STRANGER, "stranger".into(), Pass::None), (INSTANCE_OWNER, OWNER.into(), Pass::Password)];
        for (who, scopes, workspace) in [
            (PUBLISH_KEY, &["publish"][..], None),
            (READ_KEY, &["read"], None),
            (PROVISION_KEY, &["provision"], None),
            (METRICS_KEY, &["metrics"], None),
            (MANAGE_KEY, &["manage"], None),
            (BOUND_KEY, &["publish", "manage"], Some(WORKSPACE)),
            (OTHER_KEY, &["publish", "manage"], Some(OTHER)),
        ] {
            let name = format!("{} key of {}", scopes.join("+"), workspace.unwrap_or("the instance"));
            let created = owner
                .post("/api-keys", json!({"name": name, "scopes": scopes, "workspace": workspace}))
                .await
                .json(201);
            passes.push((who, name, Pass::Key(created.text("key").into())));
        }
        for (who, name, role, memberships) in [
            (INSTANCE_ADMIN, "instance-admin", "admin", &[][..]),
            (NON_MEMBER, "non-member", "user", &[]),
            (WORKSPACE_OWNER, "workspace-owner", "user", &[(WORKSPACE, "owner")]),
            (WORKSPACE_ADMIN, "workspace-admin", "user", &[(WORKSPACE, "admin")]),
            (EDITOR, "editor", "user", &[(WORKSPACE, "editor")]),
            (VIEWER, "viewer", "user", &[(WORKSPACE, "viewer")]),
            (VIEWER_WHO_IS_ADMIN_ELSEWHERE, "admin-elsewhere", "user", &[(WORKSPACE, "viewer"), (OTHER, "admin")]),
            (OTHER_OWNER, "other-owner", "user", &[(OTHER, "owner")]),
        ] {
            let user = owner.add_user(&format!("{name}@example.com"), role).await;
            for (workspace, role) in memberships {
                owner.put(&member_route(workspace, &user), json!({"role": role})).await.json(200);
            }
            passes.push((who, user.text("email").into(), Pass::Password));
        }
        for (who, workspace, role) in [
            (PORTAL_ADMIN, WORKSPACE, "admin"),
            (PORTAL_VIEWER, WORKSPACE, "viewer"),
            (OTHER_PORTAL_ADMIN, OTHER, "admin"),
        ] {
            passes.push((who, format!("portal {role} of {workspace}"), Pass::Portal(workspace, role)));
        }
        let player = |(who, name, pass)| Player { who, name, pass, client: owner.stranger() };
        let mut cast = Self(passes.into_iter().map(player).collect());
        cast.sign_in(owner).await;
        cast
    }

    /// Gives everyone a new session. `owner` makes the portal links.
    pub async fn sign_in(&mut self, owner: &Client) {
        for player in &mut self.0 {
            player.client = match &player.pass {
                Pass::None => owner.stranger(),
                Pass::Key(key) => owner.stranger().with_key(key),
                Pass::Password => owner.signed_in(&player.name).await,
                Pass::Portal(workspace, role) => owner.portal_visitor(workspace, json!({"role": role})).await,
            };
        }
    }
}

//! Sessions and single-use links.

use sealpost_model::{Seq, Timestamp, TokenKind, WorkspaceRole};

use crate::sql::Conditions;
use crate::{Result, Tx, WriteTx};

/// What a token stands for. It ends with its user, its key or its workspace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Token {
    /// The user that it signs in, or who made it.
    pub user: Option<Seq>,
    /// The name of the key that made it.
    pub api_key: Option<String>,
    pub workspace: Option<String>,
    pub role: Option<WorkspaceRole>,
    pub actor: Option<String>,
    pub expires_at: Timestamp,
}

impl Tx<'_> {
    /// Unless it has expired.
    pub fn token(&mut self, hash: &[u8], kind: TokenKind, now: Timestamp) -> Result<Option<Token>> {
        self.optional(
            "SELECT holder, api_key, workspace, role, actor, expires_at FROM tokens
             WHERE hash = ?1 AND kind = ?2 AND expires_at + 0 > ?3",
            &values![hash, kind, now],
            |row| {
                let (user, api_key, workspace) = (row.take()?, row.take()?, row.take()?);
                Ok(Token { user, api_key, workspace, role: row.take()?, actor: row.take()?, expires_at: row.take()? })
            },
        )
    }

    pub fn forget_tokens(&mut self, now: Timestamp) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE expires_at <= ?1", &values![now])
    }
}

impl WriteTx<'_, '_> {
    pub fn insert_token(&mut self, hash: &[u8], kind: TokenKind, token: &Token) -> Result<()> {
        let Token { user, api_key, workspace, role, actor, expires_at } = token;
        self.execute(
            "INSERT INTO tokens (hash, kind, holder, api_key, workspace, role, actor, expires_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            &values![hash, kind, *user, api_key.as_ref(), workspace.as_ref(), *role, actor.as_ref(), *expires_at],
        )
    }

    pub fn delete_token(&mut self, hash: &[u8]) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE hash = ?1", &values![hash])
    }

    pub fn delete_tokens_of(&mut self, user: Seq) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE holder = ?1", &values![user])
    }

    /// The portal's links and sessions: of one workspace or all, and made by one user or anyone.
    pub fn delete_portal_tokens(&mut self, workspace: Option<&str>, maker: Option<Seq>) -> Result<()> {
        let mut conditions = Conditions::default();
        conditions.and("workspace || '' <> ''", []);
        conditions.and_some("workspace = ?", workspace);
        conditions.and_some("holder = ?", maker);
        self.execute(&format!("DELETE FROM tokens {conditions}"), &conditions.parameters)
    }
}

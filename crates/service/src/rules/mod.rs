//! Rules, which derive events from published ones.

mod counts;
mod save;
mod trial;

pub use counts::{CountQuery, Counts};
pub(crate) use save::{check, complete, derived_too_large, save};
use save::{require_templates_data, stored_definition};
use sealpost_model::{RESERVED_PREFIX, Right, Scope, Timestamp};
pub use sealpost_rules::Definition;
use sealpost_store::{self as store, SortValue, Tx};
use serde::{Deserialize, Serialize};
pub use trial::{NewTrial, Trial};
use utoipa::{IntoParams, ToSchema};

use crate::caller::unknown_workspace;
use crate::event_types::{EventType, without_sample};
use crate::paging::Paging;
use crate::{Caller, Error, Page, Result, Saved, Service, fields};

#[derive(Debug, Serialize, ToSchema)]
pub struct Rule {
    pub id: String,
    /// `null` for a rule of the instance, which runs in every workspace.
    #[schema(required)]
    pub workspace: Option<String>,
    #[serde(flatten)]
    pub definition: Definition,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Whose rule is meant. One of the two is needed, unless the caller has only one workspace.
#[derive(Debug, Clone, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Owner {
    pub workspace: Option<String>,
    /// `instance`, for a rule that runs in every workspace.
    pub scope: Option<Scope>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RuleQuery {
    pub workspace: Option<String>,
    /// `instance`, for the rules that run in every workspace, and the templates.
    pub scope: Option<Scope>,
    /// `id` (the default) or `-id`.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// What a rule can be made of.
pub struct RuleChoices {
    pub sources: Vec<EventType>,
    pub derived: Vec<EventType>,
    pub templates: Vec<Rule>,
}

impl Owner {
    /// A workspace, or with `None` the instance.
    pub fn of(workspace: Option<String>) -> Self {
        Self { scope: workspace.is_none().then_some(Scope::Instance), workspace }
    }
}

impl TryFrom<store::Rule> for Rule {
    type Error = Error;

    fn try_from(store::Rule { workspace, id, definition, created_at, updated_at, .. }: store::Rule) -> Result<Self> {
        let unreadable = |_| store::Error::Unreadable(format!("the rule {id}"));
        let definition = serde_json::from_str(&definition).map_err(unreadable)?;
        Ok(Self { id, workspace, definition, created_at, updated_at })
    }
}

impl Caller {
    /// A workspace that is left out never stands for the instance, whose rule would run for every customer.
    fn rule_owner(&self, Owner { workspace, scope }: Owner) -> Result<Option<String>> {
        match (scope, workspace) {
            (Some(Scope::Instance), None) => self.require_in(Right::ManageRules, None).map(|()| None),
            (Some(Scope::Instance), Some(_)) => Err(Error::invalid("scope", "give it or a workspace, not both.")),
            (_, workspace) => {
                let missing = || Error::invalid("workspace", "name one, or give scope=instance for all of them.");
                self.narrow(Right::ManageRules, workspace)?.ok_or_else(missing).map(Some)
            }
        }
    }
}

fn can_be_source(event_type: &store::EventType) -> bool {
    event_type.scope == Scope::Workspace && !event_type.name.starts_with(RESERVED_PREFIX)
}

fn can_be_emitted(event_type: &store::EventType) -> bool {
    event_type.scope == Scope::Workspace && event_type.derived
}

fn find(tx: &mut Tx<'_>, owner: Option<&str>, id: &str) -> Result<store::Rule> {
    fields::name("id", id).map_err(|_| Error::not_found("rule"))?;
    tx.rule(owner, id)?.ok_or_else(|| Error::not_found("rule"))
}

impl Service {
    pub async fn save_rule(&self, caller: &Caller, owner: Owner, id: String, given: Definition) -> Result<Saved<Rule>> {
        let (owner, caller) = (caller.rule_owner(owner)?, caller.clone());
        self.engine
            .change(move |work| {
                let old = stored_definition(work.tx, owner.as_deref(), &id)?;
                let definition = complete(work.tx, given, old.clone())?;
                check(&work.snapshot(), owner.as_deref(), &id, &definition)?;
                if !caller.can(Right::ManageRules, None) {
                    require_templates_data(work.tx, &definition, old.as_ref())?;
                }
                let record = caller.did("", owner.as_deref(), "");
                save(work.tx, owner, id, definition, record)
            })
            .await
    }

    pub async fn delete_rule(&self, caller: &Caller, owner: Owner, id: String) -> Result<()> {
        let (owner, caller) = (caller.rule_owner(owner)?, caller.clone());
        self.engine
            .change(move |work| {
                let old = find(work.tx, owner.as_deref(), &id)?;
                work.tx.delete_rule(&old)?;
                let record = caller.did("rule.deleted", owner.as_deref(), &id);
                record.changing(Rule::try_from(old).ok().map(|old| old.definition), None).save(work.tx)
            })
            .await
    }

    pub async fn rule(&self, caller: &Caller, owner: Owner, id: String) -> Result<Rule> {
        let owner = caller.rule_owner(owner)?;
        self.engine.read(move |tx| find(tx, owner.as_deref(), &id)?.try_into()).await
    }

    pub async fn rules(&self, caller: &Caller, query: RuleQuery) -> Result<Page<Rule>> {
        let RuleQuery { workspace, scope, sort, limit, cursor } = query;
        let owner = caller.rule_owner(Owner { workspace, scope })?;
        let paging = Paging::new(&[("id", (), "t")], sort.as_deref().unwrap_or("id"), limit, cursor.as_deref())?;
        if owner.as_deref().is_some_and(|id| self.engine.snapshot().workspace(id).is_none()) {
            return Err(unknown_workspace());
        }
        let place = |rule: &Rule| vec![SortValue::Text(rule.id.clone())];
        Ok(paging.page(paging.keyset.select(self.rules_of(owner).await?, place), place))
    }

    /// Without a derived type there can be no rule, and pages do not mention them.
    pub fn offers_rules(&self) -> bool {
        self.engine.snapshot().event_types().any(can_be_emitted)
    }

    pub async fn rule_choices(&self, caller: &Caller, owner: Owner) -> Result<RuleChoices> {
        caller.rule_owner(owner)?;
        let mut templates = self.rules_of(None).await?;
        templates.retain(|rule| rule.definition.template == Some(true));
        let snapshot = self.engine.snapshot();
        let such = |that: fn(&store::EventType) -> bool| {
            snapshot.event_types().filter(|it| that(it)).map(without_sample).collect()
        };
        Ok(RuleChoices { sources: such(can_be_source), derived: such(can_be_emitted), templates })
    }

    async fn rules_of(&self, owner: Option<String>) -> Result<Vec<Rule>> {
        self.engine.read(move |tx| tx.rules_of(owner.as_deref())?.into_iter().map(Rule::try_from).collect()).await
    }
}

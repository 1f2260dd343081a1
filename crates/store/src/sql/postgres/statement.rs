//! A statement with its parameters encoded, so that it can wait to be sent.

use std::error::Error as StdError;

use bytes::BytesMut;
use postgres_protocol::types::{ArrayDimension, array_to_sql};
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row as PostgresRow};

use super::dialect;
use crate::sql::{Row, Rows, Value, Visit};
use crate::{Error, Result};

const COMMIT: &str = "COMMIT";

pub struct Statement {
    sql: String,
    /// `None` for a script, which may hold several statements.
    parameters: Option<Vec<(Encoded, Type)>>,
    /// Each result row ends in the number of its row of parameters.
    numbered: bool,
}

/// A value in the binary format of the wire; `None` is null.
#[derive(Debug)]
struct Encoded(Option<BytesMut>);

impl Statement {
    pub fn script(sql: String) -> Self {
        Self { sql, parameters: None, numbered: false }
    }

    pub fn commit() -> Self {
        Self::script(COMMIT.into())
    }

    pub fn is_commit(&self) -> bool {
        self.sql == COMMIT
    }

    pub fn once(sql: &str, values: &[Value<'_>]) -> Self {
        let encode = |value: &Value<'_>| {
            let mut bytes = BytesMut::new();
            (Encoded(write(*value, &mut bytes).then_some(bytes)), types(*value).0)
        };
        Self { sql: dialect::once(sql), parameters: Some(values.iter().map(encode).collect()), numbered: false }
    }

    /// Each column of `rows` becomes one array.
    pub fn for_each(sql: &str, rows: Rows<'_>) -> Result<Self> {
        let length = (rows.values.len() / rows.width) as i32;
        let encode = |column: usize| {
            let (element, array) = types(rows.values[column]);
            let (values, mut bytes) = (rows.values[column..].iter().step_by(rows.width), BytesMut::new());
            let write = |value: &Value<'_>, bytes: &mut BytesMut| {
                Ok(if write(*value, bytes) { postgres_protocol::IsNull::No } else { postgres_protocol::IsNull::Yes })
            };
            array_to_sql([ArrayDimension { len: length, lower_bound: 1 }], element.oid(), values, write, &mut bytes)
                .map_err(|error| Error::Database(error.to_string()))?;
            Ok((Encoded(Some(bytes)), array))
        };
        let parameters = Some((0..rows.width).map(encode).collect::<Result<_>>()?);
        Ok(Self { sql: dialect::for_each(sql, rows.width), parameters, numbered: true })
    }

    /// Unnamed, so that it takes one round trip and leaves nothing in the session.
    pub async fn run(&self, client: &Client) -> Result<Vec<PostgresRow>, tokio_postgres::Error> {
        let Some(parameters) = &self.parameters else {
            return client.batch_execute(&self.sql).await.map(|()| Vec::new());
        };
        let parameters: Vec<_> =
            parameters.iter().map(|(value, kind)| (value as &(dyn ToSql + Sync), kind.clone())).collect();
        client.query_typed(&self.sql, &parameters).await
    }

    pub fn visit(&self, rows: &[PostgresRow], visit: Visit<'_>) -> Result<()> {
        for row in rows {
            let number = if self.numbered { row.try_get::<_, i64>(row.len() - 1).unwrap_or(1) } else { 1 };
            visit(number as usize - 1, Row::new(&|position| read(row, position)))?;
        }
        Ok(())
    }
}

/// A value's type, and that of an array of it.
fn types(value: Value<'_>) -> (Type, Type) {
    match value {
        Value::Int(_) => (Type::INT8, Type::INT8_ARRAY),
        Value::Text(_) => (Type::TEXT, Type::TEXT_ARRAY),
        Value::Bytes(_) => (Type::BYTEA, Type::BYTEA_ARRAY),
    }
}

/// False for a null, of which nothing is written.
fn write(value: Value<'_>, output: &mut BytesMut) -> bool {
    match value {
        Value::Int(number) => number.map(|number| output.extend_from_slice(&number.to_be_bytes())),
        Value::Text(text) => text.map(|text| output.extend_from_slice(text.as_bytes())),
        Value::Bytes(bytes) => bytes.map(|bytes| output.extend_from_slice(bytes)),
    }
    .is_some()
}

fn read(row: &PostgresRow, position: usize) -> Option<Value<'_>> {
    match *row.columns().get(position)?.type_() {
        Type::INT8 => row.try_get(position).ok().map(Value::Int),
        Type::INT4 => row.try_get(position).ok().map(|number: Option<i32>| Value::Int(number.map(i64::from))),
        Type::BYTEA => row.try_get(position).ok().map(Value::Bytes),
        _ => row.try_get(position).ok().map(Value::Text),
    }
}

impl ToSql for Encoded {
    fn to_sql(&self, _: &Type, output: &mut BytesMut) -> Result<IsNull, Box<dyn StdError + Sync + Send>> {
        let Some(bytes) = &self.0 else { return Ok(IsNull::Yes) };
        output.extend_from_slice(bytes);
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

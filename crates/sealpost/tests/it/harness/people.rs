//! Users and the portal's visitors, as browsers that hold a cookie.

use super::*;

pub const PASSWORD: &str = "correct horse";
pub const OWNER: &str = "owner@example.com";
pub const PUBLIC_GUIDE: (&str, &str) = ("PUBLIC_GUIDE", "true");
/// Makes the server believe `X-Forwarded-For`.
pub const BEHIND_PROXY: (&str, &str) = ("TRUSTED_PROXIES", "127.0.0.1/32");

/// The path and query of a link that the server made.
pub fn path_of(url: &str) -> String {
    url.parse::<http::Uri>().expect("a URL").path_and_query().expect("a path").to_string()
}

pub fn user_route(user: &Value) -> String {
    format!("/users/{}", user.text("id"))
}

pub fn member_route(workspace: &str, user: &Value) -> String {
    format!("/workspaces/{workspace}/members/{}", user.text("id"))
}

impl Sandbox {
    /// Runs `user create`. `options` are its further arguments.
    pub async fn create_user(&self, email: &str, password: &str, options: &[&str]) -> Finished {
        let mut process = self.spawn(&[&["user", "create", "--email", email, "--password-stdin"], options].concat());
        process.write_input(password).await;
        process.finish().await
    }
}

impl TestServer {
    /// Creates the instance's first owner, and signs them in.
    pub async fn add_owner(&self) -> Client {
        self.sandbox.create_user(OWNER, PASSWORD, &["--role", "owner"]).await.succeeded();
        self.signed_in(OWNER).await
    }
}

impl Client {
    /// A caller of the same server, with no credentials.
    pub fn stranger(&self) -> Self {
        Self::anonymous(self.address)
    }

    /// The address is only a proxy's word: nothing connects to it.
    pub fn forwarded_for(&self, address: &str) -> Self {
        self.with_header("x-forwarded-for", address)
    }

    /// A new browser with the cookie that `answer` sets.
    #[track_caller]
    pub fn keeping(&self, answer: &Answer) -> Self {
        self.stranger().with_header("cookie", answer.cookie()[0])
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Answer {
        self.post("/sessions", json!({"email": email, "password": password})).await
    }

    pub async fn signed_in(&self, email: &str) -> Self {
        self.keeping(&self.stranger().sign_in(email, PASSWORD).await)
    }

    /// Posts a page's form to a path from the root.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let browser = self.with_header("content-type", "application/x-www-form-urlencoded");
        browser.try_send("POST", path, form).await.unwrap_or_else(|error| panic!("POST {path}: {error:?}"))
    }

    /// The text of a page that must open.
    pub async fn page(&self, path: &str) -> String {
        let answer = self.fetch(path).await;
        assert_eq!(answer.status, 200, "{answer:?}");
        answer.text
    }

    /// A new browser that has followed a link which signs it in.
    pub async fn entering(&self, url: &str) -> Self {
        self.keeping(&self.stranger().submit(&path_of(url), &[]).await)
    }

    pub async fn add_user(&self, email: &str, role: &str) -> Value {
        self.post("/users", json!({"email": email, "password": PASSWORD, "role": role})).await.json(201)
    }

    /// Creates a user with a role in a workspace, and signs them in.
    pub async fn add_member(&self, workspace: &str, role: &str) -> (Value, Self) {
        let user = self.add_user(&format!("{role}@{workspace}.example.com"), "user").await;
        self.put(&member_route(workspace, &user), json!({"role": role})).await.json(200);
        let browser = self.signed_in(user.text("email")).await;
        (user, browser)
    }

    pub async fn portal_link(&self, workspace: &str, request: Value) -> String {
        self.post(&format!("/workspaces/{workspace}/portal-links"), request).await.json(201).text("url").into()
    }

    /// Makes a link, and follows it in a new browser.
    pub async fn portal_visitor(&self, workspace: &str, request: Value) -> Self {
        self.entering(&self.portal_link(workspace, request).await).await
    }

    /// Makes an API key, and returns a caller that has it.
    pub async fn add_key(&self, request: Value) -> Self {
        self.stranger().with_key(self.post("/api-keys", request).await.json(201).text("key"))
    }
}

impl Answer {
    /// The name and value of the cookie that it sets, and then each attribute.
    #[track_caller]
    pub fn cookie(&self) -> Vec<&str> {
        let Some(cookie) = self.headers.get("set-cookie") else { panic!("no cookie is set by {self:?}") };
        cookie.to_str().expect("an ASCII cookie").split("; ").collect()
    }
}

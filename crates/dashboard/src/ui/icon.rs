use maud::{Output, ToHtml, html_lazy};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Alert,
    Book,
    Branch,
    Building,
    Chart,
    Check,
    Clock,
    Close,
    Copy,
    Event,
    Eye,
    Globe,
    Info,
    Key,
    Leave,
    Link,
    List,
    Menu,
    More,
    Pencil,
    People,
    Plus,
    Power,
    Repeat,
    Seal,
    Search,
    Send,
    Shield,
    Sliders,
    Switch,
    Trash,
    Webhook,
}

impl Icon {
    /// Strokes on a grid of 24.
    fn path(self) -> &'static str {
        match self {
            Self::Alert => "M12 4 21.5 20h-19zM12 10.5v4M12 17.2v.1",
            Self::Book => "M12 6.5C10 5 7 4.5 3 5v13.5c4-.5 7 0 9 1.5 2-1.5 5-2 9-1.5V5c-4-.5-7 0-9 1.5V20",
            Self::Branch => "M3 7h17M17 4l3 3-3 3M6 7c6 0 2 10 9 10h5M17 14l3 3-3 3",
            Self::Building => "M3 20h18M5 20V4h9v16M14 10h5v10M8.5 8h2M8.5 12h2M8.5 16h2",
            Self::Chart => "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
            Self::Check => "m5 12.5 4.5 4.5L19 7.5",
            Self::Clock => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 7.5V12l3 2",
            Self::Close => "m6 6 12 12M18 6 6 18",
            Self::Copy => "M9 9h11v11H9zM5 15H4V4h11v1",
            Self::Event => "M13 3 5 13.5h6.5L11 21l8-10.5h-6.5z",
            Self::Eye => "M2.5 12C7 4 17 4 21.5 12 17 20 7 20 2.5 12M9.5 12a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0",
            Self::Globe => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
            Self::Info => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5M12 8v.1",
            Self::Key => "M3.5 16a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M11.3 12.7 20 4M16.5 7.5l3 3",
            Self::Leave => "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
            Self::Link => "M10 5H5v14h14v-5M14 4h6v6M20 4l-9 9",
            Self::List => "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
            Self::Menu => "M4 7h16M4 12h16M4 17h16",
            Self::More => "M4.5 12a.7.7 0 1 0 0-.01M11.3 12a.7.7 0 1 0 0-.01M18.1 12a.7.7 0 1 0 0-.01",
            Self::Pencil => "m4 20 1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
            Self::People => {
                "M5.5 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M3 20a6 5.5 0 0 1 12 0M16 4.8a3.5 3.5 0 0 1 0 6.4M18 15.2c2 1 3 2.8 3 4.8"
            }
            Self::Plus => "M12 5v14M5 12h14",
            Self::Power => "M12 3v9M7 6.5a8 8 0 1 0 10 0",
            Self::Repeat => "M4.5 14a8 8 0 1 0 1-6.5L4 9.5M4 4.5v5h5",
            Self::Seal => {
                "M3.5 6h17v12.5h-17zM4 6.5l5.7 4.7M20 6.5l-5.7 4.7M9.5 12.5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0"
            }
            Self::Search => "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
            Self::Send => "M21 3 3 10l7.5 3.5L14 21zM10.5 13.5 15 9",
            Self::Shield => "m12 3 8 3c0 8-2 12-8 15-6-3-8-7-8-15zM9 11.5l2.2 2.2L15 9.5",
            Self::Sliders => "M4 7h9M18 7h2M4 17h2M11 17h9M13 7a2.5 2.5 0 1 0 0-.01M6 17a2.5 2.5 0 1 0 0-.01",
            Self::Switch => "m8 9 4-4 4 4M8 15l4 4 4-4",
            Self::Trash => "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
            Self::Webhook => "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
        }
    }
}

impl ToHtml for Icon {
    fn append_html_to(&self, output: &mut Output) {
        output.push(html_lazy! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(self.path()) {} } });
    }
}

//! The components of `nythros dev`, with their addresses and settings.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::Path,
};

use nythros_edge::Role;
use nythros_types::random_hex;
use tokio::net::TcpSocket;

use super::{GRPC_PORT, KEY, OPERATOR_KEYS, Options};

const REDIS_PORT: u16 = 18279;
const ADMIN_PORT: u16 = 18280;
const DEFAULT_ACCOUNTS: &str = "1001=secret,1002=secret,1003=secret";
const PORT_REMEDY: &str = "pass --port-offset";

/// Each service's folder, the flag by which others find it, and its key's role.
const SERVICES: [(&str, &str, &str); 8] = [
    ("auth-token", "auth-service", "service"),
    ("social", "social-service", "service"),
    ("auction-ledger", "ledger-service", "service"),
    ("mail", "mail-service", "service"),
    ("quest", "quest-service", "service"),
    ("leaderboard", "leaderboard-service", "service"),
    ("ops", "ops-service", "service+operator"),
    ("world", "world-service", "game-server"),
];

/// The flags by which clients are told of an edge.
const EDGE_FLAGS: [(&str, Role); 3] =
    [("chat-address", Role::Chat), ("team-address", Role::Team), ("map-address", Role::Map)];

/// In place of the components' own.
const DEFAULTS: [(&str, &str); 5] = [
    ("allow-deposit", "true"),
    ("drain-seconds", "0"),
    // On loopback, every client has the same address.
    ("max-sockets-per-address", "0"),
    ("login-rate", "0"),
    ("sign-up-rate", "0"),
];

/// Each component gets its own, whatever the environment says.
pub const FIXED_FLAGS: [&str; 6] =
    ["key", "listen", "advertise", "service", "admin-listen", "console-listen"];

/// A flag without its dashes, and its value. A component passes over those that it does not have.
pub type Setting = (&'static str, String);

pub struct Component {
    /// A service's folder or an edge's role.
    pub name: &'static str,
    pub is_edge: bool,
    pub address: SocketAddr,
    /// Its own port for probes and metrics, when it is a process of its own.
    pub admin: Option<SocketAddr>,
    /// For ops, the port behind the shared one.
    pub console: Option<SocketAddr>,
    pub settings: Vec<Setting>,
}

pub struct Plan {
    pub components: Vec<Component>,
    pub grpc: SocketAddr,
    pub admin: SocketAddr,
    pub world: SocketAddr,
    pub own_redis: Option<SocketAddr>,
    pub keys: String,
    /// Bound without listening, so that the kernel gives none of these ports away while its component is down.
    _drawn: Vec<TcpSocket>,
}

fn draw_port() -> std::io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    Ok(socket)
}

impl Plan {
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        // Every port is held until the plan is complete, so that a busy one is reported before anything starts.
        let (mut held, mut drawn) = (Vec::new(), Vec::new());
        let mut reserve = |port: Option<u16>| {
            let Some(port) = port else {
                drawn.push(draw_port()?);
                return Ok(drawn[drawn.len() - 1].local_addr()?);
            };
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port + options.port_offset));
            held.push(nythros_serving::bind(address, PORT_REMEDY)?);
            anyhow::Ok(address)
        };
        let grpc = reserve(Some(GRPC_PORT))?;
        let mut components = Vec::new();
        let mut add = |name, is_edge, address| {
            components.push(Component {
                name,
                is_edge,
                address,
                admin: None,
                console: None,
                settings: Vec::new(),
            })
        };
        for role in Role::ALL {
            add(role.name(), true, reserve(Some(role.default_port()))?);
        }
        let own_redis = options.redis_url.is_none().then(|| reserve(Some(REDIS_PORT))).transpose()?;
        for (name, ..) in SERVICES {
            add(name, false, if options.split { reserve(None)? } else { grpc });
            for _ in (1..options.service_copies).filter(|_| options.split && name != "world") {
                add(name, false, reserve(None)?);
            }
        }
        for role in (1..options.edge_copies).filter(|_| options.split).flat_map(|_| Role::ALL) {
            add(role.name(), true, reserve(None)?);
        }

        let admin = reserve(Some(ADMIN_PORT))?;
        for component in components.iter_mut().filter(|_| options.split) {
            component.admin = Some(reserve(None)?);
        }
        for component in components.iter_mut().filter(|component| component.name == "ops") {
            component.console = Some(reserve(None)?);
        }
        let world =
            components.iter().find(|component| component.name == "world").map_or(grpc, |world| world.address);
        // Only Linux lets a component listen on a port that is bound here.
        drawn.retain(|_| cfg!(target_os = "linux"));
        let mut plan = Self { components, grpc, admin, world, own_redis, keys: String::new(), _drawn: drawn };
        plan.configure(options);
        Ok(plan)
    }

    pub fn edge(&self, role: Role) -> String {
        self.addresses(role.name()).split(',').next().unwrap_or_default().to_owned()
    }

    /// The addresses of a component's copies, comma-separated.
    pub fn addresses(&self, name: &str) -> String {
        let copies = self.components.iter().filter(|component| component.name == name);
        copies.map(|copy| copy.address.to_string()).collect::<Vec<_>>().join(",")
    }

    fn configure(&mut self, options: &Options) {
        let holders = SERVICES.iter().map(|(name, _, role)| (*name, *role)).chain([("edge", "edge")]);
        let keys: Vec<(&str, &str, String)> =
            holders.map(|(name, role)| (name, role, random_hex::<16>())).collect();
        self.keys = format!("dev:edge+service+game-server+operator+administrator:{KEY}");
        self.keys.extend(OPERATOR_KEYS.map(|name| format!(",{name}:operator:{name}")));
        self.keys.extend(keys.iter().map(|(name, role, secret)| format!(",{name}:{role}:{secret}")));
        self.keys.extend(options.keys.iter().map(|extra| format!(",{}", extra.expose())));

        let own_redis_url = self.own_redis.map(|address| format!("redis://{address}"));
        let mut shared: Vec<Setting> = vec![
            ("keys", self.keys.clone()),
            (
                "accounts",
                options.accounts.as_ref().map_or(DEFAULT_ACCOUNTS, |accounts| accounts.expose()).to_owned(),
            ),
            (
                "redis-url",
                options
                    .redis_url
                    .as_ref()
                    .map(|url| url.expose().to_owned())
                    .or(own_redis_url)
                    .unwrap_or_default(),
            ),
        ];

        shared.extend(
            options
                .content
                .content
                .as_deref()
                .map(Path::to_string_lossy)
                .map(|path| ("content", path.into_owned())),
        );
        let defaults = DEFAULTS
            .map(|(flag, value)| (flag, value.to_owned()))
            .into_iter()
            .chain([("files", options.data_dir.join("files").display().to_string())])
            .chain(EDGE_FLAGS.map(|(flag, role)| (flag, format!("ws://{}", self.edge(role)))))
            .chain(SERVICES.map(|(name, flag, _)| (flag, self.addresses(name))));
        shared.extend(defaults.filter(|(flag, _)| std::env::var_os(variable(flag)).is_none()));

        for component in &mut self.components {
            let holder = if component.is_edge { "edge" } else { component.name };
            let key =
                keys.iter().filter(|(name, ..)| *name == holder).map(|(.., secret)| ("key", secret.clone()));
            let own = [
                ("listen", component.address.to_string()),
                ("advertise", component.address.to_string()),
                ("service", component.name.to_owned()),
            ];
            component.settings = shared.iter().cloned().chain(key).chain(own).collect();
            component.settings.extend(component.admin.map(|admin| ("admin-listen", admin.to_string())));
            component
                .settings
                .extend(component.console.map(|console| ("console-listen", console.to_string())));
        }
    }
}

/// What `configure` gives a flag that the environment leaves out, in words.
pub fn default_of(flag: &str) -> Option<&'static str> {
    if EDGE_FLAGS.iter().any(|edge| edge.0 == flag) || SERVICES.iter().any(|service| service.1 == flag) {
        return Some("the built-in one");
    }
    let mut defaults = DEFAULTS.into_iter().chain([("files", "`files` in --data-dir")]);
    defaults.find(|default| default.0 == flag).map(|default| default.1)
}

/// A flag's twin in the environment.
pub fn variable(flag: &str) -> String {
    format!("NYTHROS_{}", flag.to_uppercase().replace('-', "_"))
}

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    num::NonZeroU32,
};

use clap::{ArgAction, builder::BoolishValueParser};
use ipnet::IpNet;
use nythros_serving::ClientConfig;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    Gateway,
    Chat,
    Team,
    Map,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Gateway, Self::Chat, Self::Team, Self::Map];

    /// Also the token scope that it spends.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gateway => "gateway",
            Self::Chat => "chat",
            Self::Team => "team",
            Self::Map => "map",
        }
    }

    pub fn default_port(self) -> u16 {
        match self {
            Self::Gateway => 18285,
            Self::Chat => 18286,
            Self::Team => 18287,
            Self::Map => 18081,
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct Config {
    /// Which edge to be
    #[arg(long, env = "NYTHROS_SERVICE")]
    pub service: Role,
    /// The address to serve WebSocket on [default: 127.0.0.1, port 18285, 18286, 18287 or 18081 by role]
    #[arg(long, env = "NYTHROS_LISTEN")]
    listen: Option<SocketAddr>,
    /// Frames a second that one socket may send. 0 is no limit
    #[arg(long, env = "NYTHROS_FRAME_RATE", default_value_t = 10)]
    pub(crate) frame_rate: u32,
    /// Frames that one socket may send at once
    #[arg(long, env = "NYTHROS_FRAME_BURST", default_value = "20")]
    pub(crate) frame_burst: NonZeroU32,
    /// Logins by anything but a token, a second from one address. 0 is no limit
    #[arg(long, env = "NYTHROS_LOGIN_RATE", default_value_t = 5)]
    pub(crate) login_rate: u32,
    /// Such logins at once from one address
    #[arg(long, env = "NYTHROS_LOGIN_BURST", default_value = "200")]
    pub(crate) login_burst: NonZeroU32,
    /// Open sockets from one address. 0 is no limit
    #[arg(long, env = "NYTHROS_MAX_SOCKETS_PER_ADDRESS", default_value_t = 1_000)]
    pub(crate) max_sockets_per_address: usize,
    /// Open sockets that have not finished their handshake and login
    #[arg(long, env = "NYTHROS_MAX_UNFINISHED_LOGINS", default_value_t = 12_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub(crate) max_unfinished_logins: u32,
    /// Open sockets in all
    #[arg(long, env = "NYTHROS_MAX_SOCKETS", default_value_t = 100_000)]
    pub(crate) max_sockets: usize,
    /// Addresses or CIDR ranges of proxies whose X-Forwarded-For is believed, comma-separated
    #[arg(long, env = "NYTHROS_TRUSTED_PROXIES", value_delimiter = ',', value_parser = parse_range)]
    pub(crate) trusted_proxies: Vec<IpNet>,
    /// Seconds over which sockets are closed on SIGTERM, so that their clients do not all return at once
    #[arg(long, env = "NYTHROS_DRAIN_SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u16).range(..=15))]
    pub(crate) drain_seconds: u16,
    /// Serve economy:deposit, with which any player mints money. For development only
    #[arg(long, env = "NYTHROS_ALLOW_DEPOSIT", default_value_t = false, action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    pub(crate) allow_deposit: bool,
    #[command(flatten)]
    pub(crate) client: ClientConfig,
    /// The auth-token service, as host:port
    #[arg(long, env = "NYTHROS_AUTH_SERVICE")]
    pub(crate) auth_service: String,
    /// The social service, as host:port
    #[arg(long, env = "NYTHROS_SOCIAL_SERVICE")]
    pub(crate) social_service: String,
    /// The auction-ledger service, as host:port
    #[arg(long, env = "NYTHROS_LEDGER_SERVICE")]
    pub(crate) ledger_service: String,
    /// The mail service, as host:port
    #[arg(long, env = "NYTHROS_MAIL_SERVICE")]
    pub(crate) mail_service: String,
    /// The quest service, as host:port
    #[arg(long, env = "NYTHROS_QUEST_SERVICE")]
    pub(crate) quest_service: String,
    /// The leaderboard service, as host:port
    #[arg(long, env = "NYTHROS_LEADERBOARD_SERVICE")]
    pub(crate) leaderboard_service: String,
}

impl Config {
    pub(crate) fn address(&self) -> SocketAddr {
        self.listen.unwrap_or((Ipv4Addr::LOCALHOST, self.service.default_port()).into())
    }
}

fn parse_range(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "expected an IP address or a range such as 10.0.0.0/8")
}

//! The one URL that selects a single Redis, Sentinel or Cluster.

use std::str::FromStr;

use anyhow::{Context, anyhow, bail};
use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo, ProtocolVersion, io::tcp::TcpSettings};

#[derive(Debug, PartialEq, Eq)]
pub enum Mode {
    Single,
    Sentinel { name: String },
    Cluster,
}

pub struct Address {
    pub mode: Mode,
    /// Never empty. Each carries the credentials and TLS setting.
    pub seeds: Vec<ConnectionInfo>,
}

impl Address {
    pub fn default_replicas(&self) -> u8 {
        u8::from(self.mode != Mode::Single)
    }

    /// A node that a seed told of, reached with the seeds' credentials and TLS setting.
    pub fn node(&self, host: String, port: u16) -> ConnectionInfo {
        let seed = self.seeds[0].clone();
        let addr = match seed.addr().clone() {
            ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
                ConnectionAddr::TcpTls { host, port, insecure, tls_params }
            }
            _ => ConnectionAddr::Tcp(host, port),
        };
        seed.set_addr(addr)
    }

    /// The seeds without their credentials, for messages.
    pub fn hosts(&self) -> String {
        self.seeds.iter().map(|seed| seed.addr().to_string()).collect::<Vec<_>>().join(",")
    }
}

impl FromStr for Address {
    type Err = anyhow::Error;

    // No error may quote the URL, which can hold a password.
    fn from_str(url: &str) -> anyhow::Result<Self> {
        let (scheme, rest) =
            url.split_once("://").context("expected a URL such as redis://127.0.0.1:6379")?;
        let (transport, kind) = scheme.split_once('+').unwrap_or((scheme, ""));
        let (credentials, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
        let (hosts, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (mode, database) = match (transport, kind) {
            ("redis" | "rediss", "") if !hosts.contains(',') => (Mode::Single, path),
            ("redis" | "rediss", "") => {
                bail!("several hosts need the scheme redis+sentinel or redis+cluster")
            }
            ("redis" | "rediss", "cluster") if path.is_empty() => (Mode::Cluster, ""),
            ("redis" | "rediss", "cluster") => bail!("a Cluster URL takes no database number"),
            ("redis" | "rediss", "sentinel") if !path.is_empty() => {
                (Mode::Sentinel { name: path.to_owned() }, "")
            }
            ("redis" | "rediss", "sentinel") => {
                bail!("a Sentinel URL ends in the primary's name, such as /mymaster")
            }
            _ => bail!("the scheme must be redis or rediss, with +sentinel or +cluster if wanted"),
        };
        let seed = |host: &str| {
            let info =
                format!("{transport}://{credentials}{host}/{database}").into_connection_info().map_err(
                    |_| anyhow!("the URL does not parse; percent-encode any / ? # or % in the password"),
                )?;
            // RESP3 is what makes the client report a lost connection before the next command is sent.
            let settings = info.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
            Ok(info.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true)))
        };
        Ok(Self { mode, seeds: hosts.split(',').map(seed).collect::<anyhow::Result<_>>()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_url_selects_the_topology() {
        let sentinel: Address = "rediss+sentinel://:p%40ss@a:26379,b:26380/main".parse().unwrap();
        assert_eq!(sentinel.mode, Mode::Sentinel { name: "main".into() });
        assert_eq!(sentinel.hosts(), "a:26379,b:26380");
        let primary = sentinel.node("c".into(), 6379);
        assert_eq!(primary.redis_settings().password(), Some("p@ss"));
        assert!(matches!(primary.addr(), ConnectionAddr::TcpTls { port: 6379, .. }));

        let single: Address = "redis://[::1]:7000/3".parse().unwrap();
        assert_eq!((single.default_replicas(), single.seeds[0].redis_settings().db()), (0, 3));
        assert_eq!("redis+cluster://a,b".parse::<Address>().unwrap().default_replicas(), 1);
    }

    #[test]
    fn errors_do_not_quote_the_password() {
        for url in [
            "hunter2",
            "http://:hunter2@a",
            "redis://:hunter2@a,b",
            "redis+sentinel://:hunter2@a",
            "redis://:hunter2@a:x",
        ] {
            let error = format!("{:#}", url.parse::<Address>().err().unwrap());
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}

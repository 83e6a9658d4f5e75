//! TLS and an API key, and where secrets must not turn up.

use crate::cluster::{self, GOAL, Process, await_port, free_port};
use crate::team::{reaches, until};

const SECRET: &str = "hunter2";
const CERTIFICATES: &str = "set -e; new='openssl req -x509 -nodes -newkey rsa:2048 -days 2'
    $new -subj /CN=ca -keyout ca.key -out ca.pem
    $new -subj /CN=own -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=DNS:temporal.test -addext basicConstraints=CA:FALSE";

#[test]
fn a_run_goes_over_tls_and_no_secret_is_stored_or_shown() {
    let arms = r#"builder-*) env >"$NOTES/env"; echo five >lock.txt; echo Plain-reply ;;"#;
    let (team, mut cluster) = cluster::start(arms, |_| String::new());
    let plain = cluster.place.clone();
    plain.sh(CERTIFICATES).ok();
    let port = free_port();
    plain.write("proxy.py", include_str!("tls-proxy.py"));
    let _proxy =
        Process::start(&plain, "proxy", &format!("python3 proxy.py {port} {}", cluster.port));
    await_port(port);
    let file = |name: &str| plain.dir.join(name);
    let address = format!("127.0.0.1:{port}");

    // The worker is set up by variables, and Ann by a file.
    cluster.place = (plain.with_env("TEMPORAL_ADDRESS", &address))
        .with_env("TEMPORAL_API_KEY", SECRET)
        .with_env("NOMAD_TOKEN", SECRET)
        .with_env("TEMPORAL_TLS_SERVER_NAME", "temporal.test")
        .with_env("TEMPORAL_TLS_SERVER_CA_CERT_PATH", file("ca.pem"))
        .with_env("TEMPORAL_TLS_CLIENT_CERT_PATH", file("own.pem"))
        .with_env("TEMPORAL_TLS_CLIENT_KEY_PATH", file("own.key"))
        .with_env("ACCORD_LOG", "debug");
    cluster.add_worker("");
    cluster.place = plain.clone();
    let ann = team.ann.with_env("TEMPORAL_ADDRESS", &address);
    let ann = ann.with_env("TEMPORAL_CONFIG_FILE", file("temporal.toml"));
    let profile = format!(
        "[profile.default]\napi_key = \"{SECRET}\"\n[profile.default.tls]\n\
         server_name = \"temporal.test\"\nserver_ca_cert_path = {:?}\n",
        file("ca.pem")
    );
    plain.write("temporal.toml", profile.replace("\"\n[", "\n["));
    ann.accord(GOAL).exits(2).says("temporal.toml").never_says(SECRET);
    plain.write("temporal.toml", &profile);
    ann.accord(GOAL).exits(2).says("Temporal").never_says(SECRET).never_says("tonic::");
    let (certificate, key) = (file("own.pem"), file("own.key"));
    let own = format!("client_cert_path = {certificate:?}\nclient_key_path = {key:?}\n");
    plain.write("temporal.toml", profile + &own);
    reaches(&ann, &format!("-v {GOAL}"), "awaiting_approval").exits(3).never_says(SECRET);

    // A remote whose address has a password, and that cannot be reached.
    let url = format!("http://bot:{SECRET}@127.0.0.1:{}/shop.git", free_port());
    plain.sibling("worker-1").git(&format!("remote set-url origin {url}")).ok();
    cluster.workflow("signal --name human_verdict", "goal-1");
    let describe = || cluster.workflow("describe --output json", "goal-1");
    until("the failure is stored", || describe().stdout.contains("shop.git"));
    describe().never_says(SECRET);

    let history = cluster.workflow("show --detailed", "goal-1").says("checks");
    history.never_says(SECRET).never_says("Plain-reply").never_says("lock.txt");
    ann.sibling("remote").git("log --all -p -m").ok().says("Plain-reply").never_says(SECRET);
    assert!(team.notes.read("env").contains("ACCORD_ROLE=builder"));
    assert!(!(team.notes.read("env") + &cluster.workers[0].output()).contains(SECRET));
}

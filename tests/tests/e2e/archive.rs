//! The archive, the search through it, and exports.

use std::{collections::BTreeMap, fs, io::Read, path::Path, process::Command};

use futures_util::{StreamExt, stream};
use nix::sys::signal::SIGKILL;
use nythros_proto::ops::{DownloadRequest, job_service_client::JobServiceClient};
use nythros_tests::*;

/// Each file's text, by its name.
pub fn unzip(path: &Path) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let read = |index| {
        let (mut file, mut text) = (zip.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (file.enclosed_name().unwrap().display().to_string(), text)
    };
    (0..zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap().len()).map(read).collect()
}

pub fn exported_files(realm: &Realm) -> usize {
    fs::read_dir(realm.folder().join("files/nythros/exports")).map_or(0, Iterator::count)
}

fn archiving() -> Setup {
    Setup::default()
        .with("ARCHIVE_SECONDS", "0")
        .with("JOURNAL_ENTRIES", "300")
        .with("EXPORT_SECONDS", "4")
        .with("LEASE_SECONDS", "2")
}

/// Writes, searches and exports a journal while `ops` is killed now and then.
async fn archive_search_and_export(realm: &Realm) {
    let (ledger, deposits) = (realm.direct(), 1..=2_400);
    for batch in Vec::from_iter(deposits.clone()).chunks(400) {
        let deposit =
            |n: &i64| json!({"op_key": format!("=k{n}"), "uid": format!("00{}", n % 7), "amount": n});
        for requests in batch.chunks(100) {
            stream::iter(requests)
                .for_each_concurrent(50, async |n| {
                    drop(ledger.call("ledger.v1.LedgerService/Deposit", deposit(n)).await)
                })
                .await;
        }
        realm.processes("ops")[(batch[0] / 400 % 2) as usize].signal(SIGKILL);
        eventually("some more is archived", async || {
            let archive =
                realm.try_call("ops.v1.RecordService/GetArchive", json!({})).await.unwrap_or_default();
            archive["entries"].as_i64() >= Some(batch[0])
        })
        .await;
    }
    eventually("Redis is trimmed", async || {
        realm.redis::<i64>(&["XLEN", "nythros:{nythros.ledger}:journal"]) < 1_000
    })
    .await;
    realm.deposit("003", 2_401).await;
    let journal = realm.whole_journal().await;
    let mut amounts: Vec<i64> = journal.iter().map(|entry| entry.movements[0].change).collect();
    amounts.sort();
    assert_eq!(amounts, Vec::from_iter(1..=2_401));
    realm.assert_audit_balances().await;

    let (from, to) = (journal[500].time_ms, journal[1_900].time_ms);
    let in_period = || journal.iter().filter(|entry| (from..to).contains(&entry.time_ms));
    let (mut found, mut request) = (
        Vec::new(),
        json!({"uid": "003", "asset_id": "coin", "caller": "dev", "from_ms": from, "to_ms": to, "limit": 9}),
    );
    while request["cursor"] != "" {
        let mut page = realm.call("ops.v1.RecordService/SearchJournal", request.clone()).await;
        found.append(column(&page["entries"], "position").as_array_mut().unwrap());
        request["cursor"] = page["next_cursor"].take();
    }
    assert_eq!(
        found,
        Vec::from_iter(
            in_period().rev().filter(|entry| entry.uid == "003").map(|entry| json!(entry.position))
        )
    );
    assert!(realm.command("dev", &["journal", "--op-key", "=k7"]).1.contains("+7 coin  balance 000"));
    assert_eq!(
        realm.outcome("ops.v1.RecordService/SearchJournal", json!({"uid": "003 "})).await,
        "invalid_argument"
    );

    let period = realm.submit(json!({"export_journal": {"from_ms": from, "to_ms": to}})).await;
    assert_eq!(realm.job_once(&period, |job| job["state"] == "done").await["rows"], in_period().count());
    let (is_saved, printed) = realm.command("operator-1", &["export", "journal", "-o", "all.zip"]);
    assert!(is_saved, "{printed}");
    let files = unzip(&realm.folder().join("all.zip"));
    assert_eq!(serde_json::from_str::<Value>(&files["journal.json"]).unwrap(), json!(journal));
    assert_eq!(files["journal.csv"].lines().count(), 2_402);
    assert!(
        files["journal.csv"].contains(r#""deposit","dev","'=k7","","'000","balance","'000","","coin",7,"#),
        "{:.600}",
        files["journal.csv"]
    );
    realm.job_once(&period, |job| job["file_bytes"] == 0).await;
    assert_eq!(
        realm.outcome("ops.v1.JobService/Download", json!({"job_id": period["job_id"]})).await,
        "no_file"
    );
}

#[tokio::test]
async fn the_archive_has_no_gap_or_repeat_and_is_searched_and_exported() {
    let realm = archiving().split().start();
    archive_search_and_export(&realm).await;
    eventually("the exports are deleted", async || exported_files(&realm) == 0).await;
}

#[tokio::test]
#[ignore = "needs an S3 server; `make test-s3` starts one"]
async fn the_same_in_a_bucket() {
    let endpoint = std::env::var("AWS_ENDPOINT").unwrap();
    let realm = archiving().with("FILES", "s3://nythros/files").split().start();
    archive_search_and_export(&realm).await;
    let list = |query: &str| {
        let signed =
            "-fs --aws-sigv4 aws:amz:us-east-1:s3 -u test:test -H x-amz-content-sha256:UNSIGNED-PAYLOAD";
        let url = format!("{endpoint}/nythros?{query}");
        let output = Command::new("curl").args(signed.split(' ')).arg(url).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    eventually("the exports are deleted", async || !list("list-type=2").contains(".zip")).await;
    assert!(list("list-type=2").contains("files/nythros/journal/") && !list("uploads=").contains("<Upload>"));
}

#[tokio::test]
async fn a_file_is_whole_or_absent_and_stays_while_it_is_downloaded() {
    let rig = Rig::start(archiving(), Topology::Single, 1).await;
    // Enough that does not compress to fill every buffer between the file and its reader.
    let letter = |_| json!({"op_key": fresh_key(), "to_uid": "a", "body": Vec::from_iter((0..410).map(|_| fresh_key())).concat()});
    stream::iter((0..1_200).map(letter))
        .for_each_concurrent(16, async |letter| drop(rig.call("mail.v1.MailService/Send", letter).await))
        .await;

    rig.set("quest", Condition::Deaf);
    let job = rig.submit(json!({"export_player": {"uid": "a"}})).await;
    let job = rig.job_once(&job, |job| job["rows"].as_i64() >= Some(1_200)).await;
    assert_eq!((exported_files(&rig.realm), &job["file_bytes"]), (1, &json!(0)));
    rig.realm.signal("ops", SIGKILL);
    rig.set("quest", Condition::Clear);
    let job = rig.job_once(&job, |job| job["state"] == "done").await;

    let request = DownloadRequest { job_id: text(&job["job_id"]).to_owned() };
    let mut chunks = JobServiceClient::new(rig.realm.direct().upstream("ops"))
        .download(request)
        .await
        .unwrap()
        .into_inner();
    rig.job_once(&job, |job| job["file_bytes"] == 0).await;
    tokio::time::sleep(std::time::Duration::from_millis(2_500)).await;
    assert_eq!(exported_files(&rig.realm), 1, "what the crash left is gone, and what is being read is not");
    let mut zip = Vec::new();
    while let Some(message) = chunks.message().await.unwrap() {
        zip.extend(message.chunk);
    }
    fs::write(rig.realm.folder().join("a.zip"), zip).unwrap();
    assert_eq!(unzip(&rig.realm.folder().join("a.zip"))["mail.csv"].lines().count(), 1_201);
    eventually("it is deleted", async || exported_files(&rig.realm) == 0).await;
}

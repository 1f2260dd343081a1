use super::*;

/// The verdict on `url`, if DNS would give `answer` for its name.
fn judge(policy: &Policy, reach: Reach, url: &str, answer: &[&str]) -> Result<Vec<IpAddr>, Refusal> {
    let to = Destination::parse(url)?;
    if let Some(addresses) = policy.judge_url(&to, reach)? {
        return Ok(addresses.to_vec());
    }
    assert!(!answer.is_empty(), "{url} needs DNS");
    let addresses: Vec<IpAddr> = answer.iter().map(|address| address.parse().unwrap()).collect();
    policy.judge_addresses(&to, &addresses, reach).map(|()| addresses)
}

fn allowing(network: &str) -> Policy {
    Policy { allowed_networks: vec![network.parse().unwrap()], ..Policy::default() }
}

#[test]
fn every_listed_destination_gets_its_verdict_and_reason() {
    let lines: Vec<_> = include_str!("destinations.tsv").lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!lines.is_empty());
    for line in lines {
        let [url, verdict, why] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("malformed: {line}") };
        let reason = why.replace("wraps a refused or unknown IPv4 address", "wrapped").replace('-', "");
        let expected = (verdict == "refuse").then_some(reason);
        for reach in [Reach::Public, Reach::Workspace, Reach::Instance] {
            let refusal = judge(&Policy::default(), reach, url, &[]).err();
            assert_eq!(refusal.map(|refusal| format!("{refusal:?}").to_lowercase()), expected, "{url}");
        }
    }
}

#[test]
fn one_refused_address_refuses_the_name() {
    let judge = |answer| judge(&Policy::default(), Reach::Workspace, "https://a.test", answer).err();
    assert_eq!(judge(&["11.0.0.1", "2606:2800::1"]), None);
    assert_eq!(judge(&["11.0.0.1", "10.0.0.1"]), Some(Refusal::Private));
    assert_eq!(judge(&["11.0.0.1", "::ffff:10.0.0.1"]), Some(Refusal::Private));
}

#[test]
fn plain_http_needs_every_address_in_an_allowed_network() {
    let judge = |policy: Policy, answer| judge(&policy, Reach::Workspace, "http://a.test", answer).err();
    assert_eq!(judge(allowing("10.0.0.0/8"), &["10.0.0.1", "::ffff:10.0.0.2"]), None);
    assert_eq!(judge(allowing("10.0.0.0/8"), &["10.0.0.1", "11.0.0.1"]), Some(Refusal::Scheme));
    assert_eq!(judge(allowing("10.0.0.0/8"), &["192.168.0.1"]), Some(Refusal::Private));
    assert_eq!(judge(Policy::default(), &[]), Some(Refusal::Scheme));
    let development = Policy { allow_development_targets: true, ..Policy::default() };
    assert_eq!(judge(development, &["10.0.0.1", "11.0.0.1"]), None);
}

#[test]
fn only_development_targets_open_a_private_network_to_the_public() {
    let mut policy = Policy { instance_networks: vec!["192.168.0.0/16".parse().unwrap()], ..allowing("10.0.0.0/8") };
    for address in ["10.0.0.1", "192.168.0.1"] {
        assert_eq!(judge(&policy, Reach::Public, "https://a.test", &[address]), Err(Refusal::Private));
    }
    assert_eq!(judge(&allowing("127.0.0.1/32"), Reach::Public, "https://localhost", &[]), Err(Refusal::Loopback));
    policy.allow_development_targets = true;
    assert!(judge(&policy, Reach::Public, "http://a.test", &["10.0.0.1"]).is_ok());
}

#[test]
fn localhost_means_the_loopback_addresses_that_are_allowed() {
    for (network, address) in [("127.0.0.1/32", LOOPBACKS[0]), ("::1/128", LOOPBACKS[1])] {
        assert_eq!(judge(&allowing(network), Reach::Workspace, "http://app.localhost", &[]), Ok(vec![address]));
    }
    assert!(judge(&Policy::default(), Reach::Workspace, "https://notlocalhost", &["11.0.0.1"]).is_ok());
}

#[test]
fn what_cannot_be_sent_is_not_a_url() {
    for url in ["", "example.com/hook", "https://", "https://a.test:0", "https://a..test", "https://a{b.test"] {
        assert_eq!(Destination::parse(url), Err(Refusal::NotAUrl), "{url}");
    }
    assert_eq!(Destination::parse(&format!("https://a.test/{}", "a".repeat(4096))), Err(Refusal::TooLong));
}

#[test]
fn a_destination_is_small_and_shows_only_its_origin() {
    let to = Destination::parse("HTTPS://Bücher.test:443/secret?token").unwrap();
    assert_eq!(format!("{to:?}"), r#"Destination("https://xn--bcher-kva.test")"#);
    assert!(size_of::<Destination>() <= 64);
}

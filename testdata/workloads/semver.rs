fn work(round: usize) -> usize {
    let requirement = semver::VersionReq::parse(&format!(">=1.{}.0, <3.0.0-rc.{round}", round % 9)).unwrap();
    let mut versions: Vec<semver::Version> = (0..400)
        .map(|n| format!("{}.{}.{}-alpha.{n}+build.{round}", n % 4, n * 7 % 13, n % 3).parse().unwrap())
        .collect();
    versions.sort();
    versions.iter().filter(|version| requirement.matches(version)).count() + versions[0].to_string().len()
}
const ROUNDS: usize = 1000;

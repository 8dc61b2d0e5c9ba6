use oribi_tune::goal::Goal;
use oribi_tune::online::Chooser;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

struct Host {
    chooser: Chooser,
    nanoseconds: Arc<AtomicU64>,
}

impl Host {
    fn new(settings: &str, goal: &str, versions: &[&[(&str, f64)]]) -> Host {
        let nanoseconds = Arc::new(AtomicU64::new(0));
        let clock = nanoseconds.clone();
        let clock = Box::new(move || Duration::from_nanos(clock.load(Relaxed)));
        let chooser = Chooser::new(settings.parse().unwrap(), clock).unwrap();
        versions.iter().for_each(|figures| chooser.add(figures));
        chooser.set_goal(goal.parse().unwrap());
        Host { chooser, nanoseconds }
    }

    /// Makes calls, each of which takes what `work` gives for its version. Gives the last choice.
    fn run(&self, calls: usize, points: usize, mut work: impl FnMut(usize) -> u64) -> usize {
        for _ in 0..calls {
            let version = self.chooser.choice(points);
            let watch = self.chooser.duty(points).is_timed.then(|| self.chooser.start());
            self.nanoseconds.fetch_add(work(version), Relaxed);
            watch.into_iter().for_each(|watch| self.chooser.stop(watch, points, version));
        }
        self.chooser.choice(points)
    }
}

const FRONT: &[&[(&str, f64)]] = &[
    &[("time", 8e-9), ("error", 0.0)],
    &[("time", 4e-9), ("error", 1e-8)],
    &[("time", 2e-9), ("error", 1e-4)],
];

#[test]
fn constraints_relax_from_the_last() {
    for (goal, expected) in [
        ("", 2),
        ("error <= 1e-6", 1),
        ("maximise throughput; error <= 0", 0),
        ("minimise error; throughput >= 2e8", 1),
        ("error <= 1e-6; time <= 3e-9", 1),
        ("time <= 3e-9; error <= 1e-6", 2),
        ("minimise error; time <= 1e-12", 2),
    ] {
        assert_eq!(Host::new("", goal, FRONT).chooser.choice(1), expected, "{goal}");
    }
    for wrong in ["quick", "time < 3", "error <= nan", "minimise time; maximise error", "a b <= 1"]
    {
        assert!(wrong.parse::<Goal>().is_err(), "{wrong}");
    }
}

#[test]
fn a_load_scales_all_times_and_the_choice_returns_after_it() {
    let host = Host::new("period=2", "minimise error; time <= 9e-9", FRONT);
    let under = |load: u64| host.run(60, 100, |version| load * [800, 400, 200][version]);
    assert_eq!([under(1), under(3), under(1)], [0, 2, 0]);
}

#[test]
fn a_wrong_stored_time_is_corrected_and_one_outlier_is_not_believed() {
    let host = Host::new("period=1", "", FRONT);
    assert_eq!(host.run(20, 100, |version| [800, 400, 600][version]), 1);
    let mut calls = 0..;
    assert_eq!(host.run(20, 100, |_| if calls.next() == Some(7) { 1_000_000 } else { 400 }), 1);
    assert!((host.chooser.figure(100, 2, "time").unwrap() - 6e-9).abs() < 1e-15);
}

#[test]
fn unknown_versions_are_tried_and_each_size_has_its_own_choice() {
    let host = Host::new("period=1,sizes=64", "", &[&[], &[]]);
    for (points, expected) in [(63, 0), (64, 1)] {
        assert_eq!(host.run(20, points, |version| [10 * points as u64, 635][version]), expected);
    }
    assert_eq!([1, 1000].map(|points| host.chooser.choice(points)), [0, 1]);
}

#[test]
fn a_sampled_error_raises_the_stored_one_for_a_while() {
    let chooser = Host::new("window=2,sizes=64", "error <= 1e-3", FRONT).chooser;
    let after = |error| {
        chooser.report(100, 2, "error", error);
        chooser.choice(1)
    };
    assert_eq!([after(0.5), after(0.0), after(0.0)], [1, 1, 2]);
    assert_eq!(chooser.figure(1, 2, "error"), Some(1e-4));
}

#[test]
fn the_hosts_own_metrics_count() {
    let chooser =
        Host::new("window=1", "maximise quality", &[&[("quality", 3.0)], &[("quality", 2.0)]])
            .chooser;
    chooser.report(1, 0, "quality", 1.0);
    assert_eq!(chooser.choice(1), 1);
}

#[test]
fn energy_comes_from_the_packages_and_survives_a_wrap() {
    let folder = tempfile::tempdir().unwrap();
    let settings = format!("period=1,energy={}", folder.path().display());
    assert!(Chooser::new(settings.parse().unwrap(), Box::new(Duration::default)).is_err());
    let zones = [
        ("intel-rapl:0", "package-0"),
        ("intel-rapl:1", "package-1"),
        ("intel-rapl:0:0", "core"),
        ("intel-rapl-mmio:0", "package-0"),
    ];
    let set = |file: &str, text: &dyn Fn(&str) -> String| {
        for (zone, name) in zones {
            fs::create_dir_all(folder.path().join(zone)).unwrap();
            fs::write(folder.path().join(zone).join(file), text(name) + "\n").unwrap();
        }
    };
    set("name", &str::to_owned);
    set("max_energy_range_uj", &|_| "1000".into());
    set("energy_uj", &|_| "0".into());

    let (host, mut counter) = (Host::new(&settings, "minimise energy", &[&[], &[]]), 0);
    let work = |version: usize| {
        counter = (counter + [300, 70][version]) % 1000;
        set("energy_uj", &|_| counter.to_string());
        1
    };
    assert_eq!(host.run(12, 10, work), 1);
    assert!((host.chooser.figure(10, 0, "energy").unwrap() - 60e-6).abs() < 1e-12);
}

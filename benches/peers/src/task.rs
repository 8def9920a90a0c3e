/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Task {
    Fly,
    FlyWorst,
    Walk,
    WalkWorst,
    Ride,
    Closest,
    Cast,
    Ray,
    Push,
    Build,
}

impl Task {
    pub const QUERIES: [Self; 5] = [Self::Closest, Self::Cast, Self::Ray, Self::Push, Self::Build];

    /// `ratio` is our amount of work over the peer's. Controllers slide differently, but hits are hits.
    pub fn is_same_work(self, ratio: f64) -> bool {
        if Self::QUERIES.contains(&self) { (ratio - 1.0).abs() < 0.01 } else { (0.8..2.0).contains(&ratio) }
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(clap::ValueEnum::to_possible_value(self).ok_or(std::fmt::Error)?.get_name())
    }
}

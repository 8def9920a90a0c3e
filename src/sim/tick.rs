//! One tick: an input goes in, and a state comes out.

use glam::Vec3;

use super::{BodyConfig, Input, SphereConfig, State, WalkerConfig};
use crate::body::WalkObserver;
use crate::level::Level;
use crate::solver::{DEFAULT_MAX_PASSES, FaultySphere};
use crate::{Contact, Sphere, WalkState, Walker, Wish};

/// Ticks in a second, in the window and by default in a recording.
pub const TICK_RATE: f32 = 60.0;

/// What the solver did in a tick.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub contacts: Vec<Contact>,
    pub ground: Option<Contact>,
    /// The contact with ground that is too steep to walk on, if that holds the walker up.
    pub steep_ground: Option<Contact>,
    pub passes: u32,
    /// Whether the body does not fit where it is.
    pub is_stuck: bool,
}

#[derive(Clone, Debug)]
pub struct Sim {
    pub state: State,
    /// What the solver did in the last tick.
    pub report: Report,
    pub tick_rate: f32,
    /// The most passes in one push.
    pub max_passes: u32,
    /// In a lesson, this flies in place of the real sphere.
    pub faulty_sphere: Option<FaultySphere>,
    /// The bodies of the last ticks, kept so that their buffers are reused.
    sphere: Option<Sphere>,
    walker: Option<Walker>,
}

impl Sim {
    pub fn new(state: State, tick_rate: f32) -> Self {
        let report = Report::default();
        Self {
            state,
            report,
            tick_rate,
            max_passes: DEFAULT_MAX_PASSES,
            faulty_sphere: None,
            sphere: None,
            walker: None,
        }
    }

    pub fn tick(&mut self, level: &Level, input: &Input, observer: &mut impl WalkObserver) {
        self.state = self.state.before_move(input, level.frame.up.vector());
        // The position is rounded as a recording would round it, so that a replay from any tick is exact.
        self.state.position = level.frame.local(level.frame.in_file(self.state.position));
        self.report.contacts.clear();
        self.report = Report { contacts: std::mem::take(&mut self.report.contacts), ..Report::default() };
        let displacement = input.velocity / self.tick_rate;
        self.state = match self.state.body {
            body @ BodyConfig::Noclip(_) => State::at(self.state.position + displacement, body),
            body @ BodyConfig::Fly(sphere) => State::at(self.fly(level, sphere, displacement, observer), body),
            BodyConfig::Walk(walker) => self.walk(level, walker, input, observer),
        };
    }

    fn fly(
        &mut self,
        level: &Level,
        config: SphereConfig,
        displacement: Vec3,
        observer: &mut impl WalkObserver,
    ) -> Vec3 {
        let from = self.state.position;
        let radius = config.radius();
        if let Some(sphere) = &mut self.faulty_sphere {
            let end = sphere.slide(&(&*level.tree).into(), from.into(), displacement.into(), radius.into(), observer);
            self.report.passes = sphere.passes;
            return end.as_vec3();
        }
        self.sphere.take_if(|sphere| sphere.radius() != radius || sphere.solver() != config.solver);
        let sphere = self.sphere.get_or_insert_with(|| Sphere::with_valid_radius(radius).with_solver(config.solver));
        sphere.push_solver.max_passes = self.max_passes;
        let motion = sphere.slide_observed(&(&*level.tree).into(), from, displacement, observer);
        self.report.contacts.extend(motion.contacts);
        self.report.passes = motion.passes;
        self.report.is_stuck = !motion.resolved;
        motion.position
    }

    fn walk(&mut self, level: &Level, config: WalkerConfig, input: &Input, observer: &mut impl WalkObserver) -> State {
        let size = config.size();
        let up = level.frame.up.vector();
        self.walker.take_if(|walker| walker.size() != size || walker.up() != up);
        let walker = self.walker.get_or_insert_with(|| Walker::with_valid_size(size, up));
        walker.push_solver.max_passes = self.max_passes;

        let State { body, position, vertical_speed, air_velocity, grounded, crouched } = self.state;
        let before =
            WalkState { feet: position, vertical_speed, air_velocity, grounded, crouched, momentum: Vec3::ZERO };
        let wish = Wish::new(input.velocity).with_jump(input.jump).with_crouch(input.crouch);
        let stride = walker.step_observed(&(&*level.tree).into(), before, wish, 1.0 / self.tick_rate, observer);
        self.report.contacts.extend(stride.contacts);
        self.report.ground = stride.ground;
        self.report.steep_ground = stride.steep_ground;
        self.report.passes = stride.passes;
        self.report.is_stuck = !stride.resolved;
        let WalkState { feet, vertical_speed, air_velocity, grounded, crouched, .. } = stride.state;
        State { body, position: feet, vertical_speed, air_velocity, grounded, crouched }
    }
}

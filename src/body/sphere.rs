use glam::{DVec3, Vec3};

use super::{BodyError, classic};
use crate::solver::{Contact, MAX_MOVE, PushSolver, Ride, Shape, Slide, SolverObserver, travel_near};
use crate::{Bsp, WorldView};

/// How a sphere responds to the level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "program", derive(strum::IntoStaticStr, strum::VariantArray), strum(serialize_all = "lowercase"))]
pub enum Solver {
    /// Slides smoothly over seams, rests in corners, never tunnels, and gives the same path in any tree.
    #[default]
    Robust,
    /// The response of ATI's 2006 SDK, kept to compare with. It bumps over seams, shakes in sharp
    /// corners, sinks onto spikes, is pulled through walls from behind, and depends on the tree.
    Classic,
}

/// The outcome of one move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion<'a> {
    /// Where the sphere's centre ended up.
    pub position: Vec3,
    /// The contacts that pushed the sphere during the move, oldest first.
    pub contacts: &'a [Contact],
    /// How many passes the solver made, one for each push.
    pub passes: u32,
    /// False if the sphere does not fit where it is. The classic solver cannot tell, and always reports true.
    pub resolved: bool,
    /// Whether the move was longer than one call allows, and so has ended short.
    pub is_cut_short: bool,
    /// How moving colliders have pushed the sphere before its own move. They never carry a sphere.
    pub ride: Ride,
}

/// A sphere that slides along whatever it meets, such as a flying camera.
///
/// The caller keeps the position. A `Sphere` holds only its settings, its buffers and the triangles that
/// were near its last move, so no result depends on an earlier move. Moves are fastest with one `Sphere` for each body.
#[derive(Clone, Debug)]
pub struct Sphere {
    radius: f32,
    solver: Solver,
    pub(crate) push_solver: PushSolver,
    contacts: Vec<Contact>,
}

impl Sphere {
    /// A sphere with the robust solver.
    ///
    /// # Errors
    ///
    /// If `radius` is not a finite number above zero.
    pub fn new(radius: f32) -> Result<Self, BodyError> {
        BodyError::check_radius(radius)?;
        Ok(Self::with_valid_radius(radius))
    }

    pub(crate) fn with_valid_radius(radius: f32) -> Self {
        debug_assert_eq!(BodyError::check_radius(radius), Ok(()));
        Self { radius, solver: Solver::Robust, push_solver: PushSolver::default(), contacts: Vec::new() }
    }

    /// This sphere with another solver.
    #[must_use]
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// The radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The solver.
    pub fn solver(&self) -> Solver {
        self.solver
    }

    /// Moves the sphere from `from` by `displacement`, sliding along what is in the way.
    ///
    /// The robust solver first pushes out a sphere that starts overlapping, and moves it 25.6 radii
    /// at most in one call. A displacement that is not finite counts as zero.
    pub fn slide(&mut self, tree: &Bsp, from: Vec3, displacement: Vec3) -> Motion<'_> {
        self.slide_in(tree, from, displacement)
    }

    /// As [`slide`](Self::slide), among the colliders of a [`World`](crate::World). Those that move push the sphere first.
    pub fn slide_in<'a>(&mut self, world: impl Into<WorldView<'a>>, from: Vec3, displacement: Vec3) -> Motion<'_> {
        self.slide_observed(&world.into(), from, displacement, &mut ())
    }

    pub(crate) fn slide_observed(
        &mut self,
        world: &WorldView,
        from: Vec3,
        displacement: Vec3,
        observer: &mut impl SolverObserver,
    ) -> Motion<'_> {
        let Self { radius, solver, push_solver, contacts } = self;
        let displacement = if (from + displacement).is_finite() { displacement } else { Vec3::ZERO };
        contacts.clear();
        let ride = Ride::default();
        let still = Motion { position: from, contacts: &[], passes: 0, resolved: false, is_cut_short: false, ride };
        match solver {
            _ if !from.is_finite() => still,
            Solver::Robust => {
                let (radius, wished) = (f64::from(*radius), displacement.as_dvec3());
                let delta = wished.clamp_length_max(MAX_MOVE * radius);
                let mut slide = Slide { world, solver: push_solver, contacts, observer, climb_limit: None };
                let shape = Shape::sphere(radius);
                let (start, ride) = match travel_near(world, from.into(), shape) {
                    0.0 => (from.into(), ride),
                    travel => slide.ride(from.into(), shape, travel, delta.length(), |_, _| None),
                };
                let (end, resolved) = slide_robustly(slide, shape, start, delta);
                let (position, passes) = (end.as_vec3(), push_solver.passes);
                Motion { position, contacts, passes, resolved, is_cut_short: delta != wished, ride }
            }
            Solver::Classic => {
                let position = classic::slide(world, from, from + displacement, *radius, contacts, observer);
                Motion { position, contacts, passes: contacts.len() as u32, resolved: true, ..still }
            }
        }
    }
}

/// Where the sphere ends up, and whether it is clear of the level there.
fn slide_robustly(mut slide: Slide<impl SolverObserver>, shape: Shape, start: DVec3, delta: DVec3) -> (DVec3, bool) {
    slide.solver.begin(slide.world, start, shape, delta.length(), slide.observer);
    if let Some(clear) = slide.push_out(start) {
        return (slide.slide(clear, delta), true);
    }
    let end = slide.move_while_overlapping(start, delta);
    let clear = if end == start { None } else { slide.push_out(end) };
    (clear.unwrap_or(end), clear.is_some())
}

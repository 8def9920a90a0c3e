use glam::{DVec3, Vec3};

use super::{BodyError, classic};
use crate::Bsp;
use crate::solver::{Contact, MAX_MOVE, PushSolver, Shape, Slide, SolverObserver};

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
        self.slide_observed(tree, from, displacement, &mut ())
    }

    pub(crate) fn slide_observed(
        &mut self,
        tree: &Bsp,
        from: Vec3,
        displacement: Vec3,
        observer: &mut impl SolverObserver,
    ) -> Motion<'_> {
        let Self { radius, solver, push_solver, contacts } = self;
        let displacement = if (from + displacement).is_finite() { displacement } else { Vec3::ZERO };
        contacts.clear();
        match solver {
            _ if !from.is_finite() => Motion { position: from, contacts, passes: 0, resolved: false },
            Solver::Robust => {
                let slide = Slide { tree, solver: push_solver, contacts, observer, climb_limit: None };
                let (end, resolved) = slide_robustly(slide, (*radius).into(), from.into(), displacement.into());
                Motion { position: end.as_vec3(), contacts, passes: push_solver.passes, resolved }
            }
            Solver::Classic => {
                let position = classic::slide(tree, from, from + displacement, *radius, contacts, observer);
                Motion { position, contacts, passes: contacts.len() as u32, resolved: true }
            }
        }
    }
}

/// Where the sphere ends up, and whether it is clear of the level there.
fn slide_robustly(mut slide: Slide<impl SolverObserver>, radius: f64, start: DVec3, delta: DVec3) -> (DVec3, bool) {
    let delta = delta.clamp_length_max(MAX_MOVE * radius);
    slide.solver.begin(slide.tree, start, Shape::sphere(radius), delta.length(), slide.observer);
    if let Some(clear) = slide.push_out(start) {
        return (slide.slide(clear, delta), true);
    }
    let end = slide.move_while_overlapping(start, delta);
    let clear = if end == start { None } else { slide.push_out(end) };
    (clear.unwrap_or(end), clear.is_some())
}

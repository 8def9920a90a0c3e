//! A map's entities: its starts, its items, and what each of its brush models is.

use std::collections::BTreeMap;

use glam::{DVec3, EulerRot, Quat, Vec2, Vec3, dvec3};

use crate::formats::reader::{CollisionRules, ReadOptions};
use crate::mesh::{Game, GameMode, LiquidKind, Marker, MarkerKind, short_name};

/// The classes of starts, the best for a single player first.
const STARTS: [&str; 5] =
    ["info_player_start", "info_player_deathmatch", "info_player_coop", "team_CTF_redplayer", "team_CTF_blueplayer"];

const ITEM_PREFIXES: [&str; 7] =
    ["item_", "weapon_", "ammo_", "holdable_", "team_CTF_redflag", "team_CTF_blueflag", "team_CTF_neutralflag"];

/// It only tells Quake III's bots where to go.
const NO_ITEM: &str = "item_botroam";

/// In Quake, the origin of these is the corner of a box that is 32 units wide.
const BOXES: [&str; 5] = ["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"];

/// Brush entities that only mark a volume.
const VOLUMES: [&str; 8] = [
    "trigger_",
    "func_ladder",
    "func_buyzone",
    "func_bomb_target",
    "func_hostage_rescue",
    "func_monsterclip",
    "func_friction",
    "func_mortar_field",
];

/// Brush entities that are drawn but not solid.
const PASSABLE: [&str; 4] = ["func_illusionary", "momentary_door", "func_water", "func_episodegate"];

/// Half-Life's classes that have a flag which makes them not solid.
const NOT_SOLID_FLAGS: [(&str, u32); 5] =
    [("func_door", 8), ("func_door_rotating", 8), ("func_conveyor", 2), ("func_rotating", 64), ("func_train", 8)];

/// A larger number is taken for a mistake, and its key for missing.
const MAX_NUMBER: f32 = 1e6;

pub struct Entity<'a> {
    /// Its place in the map's text, from 0.
    pub number: usize,
    pub fields: BTreeMap<&'a str, &'a str>,
}

/// The text is a list of blocks such as `{ "classname" "light" "origin" "0 0 64" }`.
pub fn parse(text: &str) -> Vec<Entity<'_>> {
    let mut entities: Vec<Entity> = Vec::new();
    let mut rest = text;
    while let Some((before, key, value, after)) = next_pair(rest) {
        if before.contains('{') {
            entities.push(Entity { number: entities.len(), fields: BTreeMap::new() });
        }
        if let Some(Entity { fields, .. }) = entities.last_mut() {
            fields.insert(key, value);
        }
        // A stray quote in a value, as in 12" gun, would turn all that follows inside out.
        let next_quote = after.find('"').unwrap_or(after.len());
        let is_stray = after[next_quote..].starts_with("\"\n") || after[next_quote..].starts_with("\"\r");
        rest = if is_stray { &after[next_quote + 1..] } else { after };
    }
    entities
}

/// Drops the entities that the game would leave out, and returns the mode that it is played in.
/// Where every triangle is solid and no mode is chosen, all stay.
pub fn keep_one_mode(entities: &mut Vec<Entity>, game: Game, options: ReadOptions) -> Option<GameMode> {
    let has = |prefix: &str| entities.iter().any(|entity| entity.class().starts_with(prefix));
    let mode = match options.game_mode {
        Some(chosen) => chosen,
        None if options.collision == CollisionRules::All => return None,
        None if has("trigger_changelevel") && has("monster_") => GameMode::Normal,
        None if game == Game::Quake3 && has("team_CTF_redflag") => GameMode::Ctf,
        None => GameMode::Deathmatch,
    };
    entities.retain(|entity| entity.is_in_mode(game, mode));
    Some(mode)
}

/// What comes before the next key, the key, its value, and what comes after that.
fn next_pair(text: &str) -> Option<(&str, &str, &str, &str)> {
    let mut pieces = text.splitn(5, '"');
    let (before, key, _, value) = (pieces.next()?, pieces.next()?, pieces.next()?, pieces.next()?);
    Some((before, key, value, pieces.next()?))
}

impl<'a> Entity<'a> {
    pub fn get(&self, key: &str) -> &'a str {
        self.fields.get(key).copied().unwrap_or_default()
    }

    pub fn class(&self) -> &'a str {
        short_name(self.get("classname"))
    }

    /// The number of the entity's brush model. The world is model 0.
    pub fn model(&self) -> Option<usize> {
        self.get("model").strip_prefix('*')?.parse().ok()
    }

    pub fn origin(&self) -> DVec3 {
        self.vector("origin").unwrap_or_default()
    }

    pub fn is_only_a_volume(&self) -> bool {
        VOLUMES.iter().any(|prefix| self.class().starts_with(prefix))
    }

    /// A door of a class that is not understood would never open, and so is left open.
    pub fn is_solid(&self, game: Game) -> bool {
        let is_an_unknown_door = self.class().starts_with("func_door") && !self.is_a_door(game);
        !self.is_only_a_volume()
            && !is_an_unknown_door
            && !PASSABLE.iter().any(|prefix| self.class().starts_with(prefix))
    }

    fn is_a_door(&self, game: Game) -> bool {
        matches!(
            (game, self.class()),
            (_, "func_door") | (Game::Quake, "func_door_secret") | (Game::HalfLife, "func_door_rotating")
        )
    }

    /// Whether a flag makes this one not solid, unlike the others of its class.
    pub fn is_flagged_not_solid(&self, game: Game) -> bool {
        let is_flagged = NOT_SOLID_FLAGS.iter().any(|(class, flag)| self.class() == *class && self.has_flag(*flag));
        game == Game::HalfLife && (is_flagged || (self.class() == "func_door" && self.liquid().is_some()))
    }

    /// Half-Life keeps a brush entity's contents in its `skin`.
    pub fn liquid(&self) -> Option<LiquidKind> {
        let can_be_one = matches!(self.class(), "func_water" | "func_door" | "func_illusionary");
        liquid_of(self.float("skin").filter(|_| can_be_one)? as i32)
    }

    pub fn is_an_item(&self) -> bool {
        ITEM_PREFIXES.iter().any(|prefix| self.class().starts_with(prefix)) && self.class() != NO_ITEM
    }

    /// The middle of an item's underside, before it drops.
    pub fn item_position(&self, game: Game) -> DVec3 {
        let is_a_box = game != Game::Quake3 && BOXES.contains(&self.class());
        self.origin() + if is_a_box { dvec3(16.0, 16.0, 0.0) } else { DVec3::ZERO }
    }

    /// A flag of Quake III hangs an item in the air.
    pub fn hangs(&self, game: Game) -> bool {
        game == Game::Quake3 && self.has_flag(1)
    }

    /// Whether the game ever collides with it. The user can still make the faces of the others solid.
    pub fn needs_a_hull(&self) -> bool {
        !self.is_only_a_volume() && !matches!(self.class(), "func_illusionary" | "func_water")
    }

    pub fn is_in_mode(&self, game: Game, mode: GameMode) -> bool {
        match (game, mode) {
            _ if self.class() == "worldspawn" => true,
            (Game::Quake3, _) => self.is_in_quake_3_mode(mode),
            (Game::Quake, GameMode::Easy) => !self.has_flag(256),
            (Game::Quake, GameMode::Normal) => !self.has_flag(512),
            (Game::Quake, GameMode::Hard) => !self.has_flag(1024),
            _ => mode.is_single_player() || !self.has_flag(2048),
        }
    }

    fn is_in_quake_3_mode(&self, mode: GameMode) -> bool {
        let (name, vetoes): (_, &[_]) = match mode {
            GameMode::Easy | GameMode::Normal | GameMode::Hard => ("single", &["notsingle", "notfree"]),
            GameMode::Deathmatch => ("ffa", &["notfree"]),
            GameMode::Tournament => ("tournament", &["notfree"]),
            GameMode::Team => ("team", &["notteam"]),
            GameMode::Ctf => ("ctf", &["notteam"]),
        };
        vetoes.iter().all(|key| self.integer(key) == 0)
            && self.fields.get("gametype").is_none_or(|types| types.contains(name))
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        self.integer("spawnflags") & flag != 0
    }

    /// Some editors write `2048.000000`.
    fn integer(&self, key: &str) -> u32 {
        self.get(key).trim().parse::<f64>().unwrap_or_default() as u32
    }

    fn vector(&self, key: &str) -> Option<DVec3> {
        let mut numbers = self.get(key).split_whitespace().map(|word| word.parse().ok());
        Some(dvec3(numbers.next()??, numbers.next()??, numbers.next()??))
            .filter(|vector| vector.abs().cmple(DVec3::splat(MAX_NUMBER.into())).all())
    }

    pub fn float(&self, key: &str) -> Option<f32> {
        self.get(key).trim().parse().ok().filter(|number: &f32| number.abs() <= MAX_NUMBER)
    }

    /// The games take a zero for a key that is missing.
    pub fn float_or(&self, key: &str, default: f32) -> f32 {
        self.float(key).filter(|number| *number != 0.0).unwrap_or(default)
    }

    /// Its pitch and its yaw, in degrees. `None` if it has neither.
    fn angles(&self) -> Option<Vec2> {
        let of_angles = self.vector("angles").map(|angles| angles.truncate().as_vec2());
        self.float("angle").map(|yaw| Vec2::new(0.0, yaw)).or(of_angles).filter(|angles| *angles != Vec2::ZERO)
    }

    pub fn has_a_direction(&self) -> bool {
        self.angles().is_some()
    }

    pub fn facing(&self) -> Vec3 {
        exact(Vec2::from_angle(self.angles().unwrap_or_default().y.to_radians()).extend(0.0))
    }

    /// The way that it moves or pushes. A yaw of −1 means up, and one of −2 down.
    pub fn direction(&self) -> Vec3 {
        match self.angles().unwrap_or_default().to_array() {
            [0.0, -1.0] => Vec3::Z,
            [0.0, -2.0] => Vec3::NEG_Z,
            [pitch, _] => exact(self.facing() * pitch.to_radians().cos() - Vec3::Z * pitch.to_radians().sin()),
        }
    }

    /// Forward, right and up, by its pitch, its yaw and its roll.
    pub fn axes(&self) -> [Vec3; 3] {
        let [pitch, yaw] = self.angles().unwrap_or_default().to_array().map(f32::to_radians);
        let roll = self.vector("angles").map_or(0.0, |angles| angles.z.to_radians() as f32);
        let rotation = Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll);
        [Vec3::X, Vec3::NEG_Y, Vec3::Z].map(|axis| exact(rotation * axis))
    }

    fn marker(&self, kind: MarkerKind, position: DVec3) -> Marker {
        Marker { kind, name: self.class().into(), position, facing: Some(self.facing()) }
    }
}

/// Without the rounding of a right angle's cosine, by which a door would creep into its frame.
fn exact(direction: Vec3) -> Vec3 {
    Vec3::select(direction.abs().cmplt(Vec3::splat(1e-6)), Vec3::ZERO, direction)
}

/// By the contents of a leaf of Quake's or Half-Life's. Water has six more kinds, with a current.
pub fn liquid_of(contents: i32) -> Option<LiquidKind> {
    match contents {
        -3 | -14..=-9 => Some(LiquidKind::Water),
        -4 => Some(LiquidKind::Slime),
        -5 => Some(LiquidKind::Lava),
        _ => None,
    }
}

pub fn markers(entities: &[Entity], game: Game, mode: Option<GameMode>) -> Vec<Marker> {
    let mut classes = STARTS;
    if mode.is_some_and(|mode| !mode.is_single_player()) {
        classes.swap(0, 1);
    }
    let starts = classes.iter().flat_map(|class| entities.iter().filter(move |entity| entity.class() == *class));
    // No walker is meant to stand where an item hangs.
    let items = entities.iter().filter(|entity| entity.is_an_item() && !entity.hangs(game));
    let items = items.map(|item| item.marker(MarkerKind::Item, item.item_position(game)));
    starts.map(|start| start.marker(MarkerKind::Start, start.origin())).chain(items).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn stray_quote_costs_only_the_rest_of_its_value() {
        let entities = super::parse("{\n\"message\" \"The 12\" Pit\"\n}\n{ \"classname\" \"light\" \"style\" \"\"\n}");
        assert_eq!(entities[0].get("message"), "The 12");
        assert_eq!(entities[1].class(), "light");
    }
}

//! A map's entities: its starts, its items, and what each of its brush models is.

use std::collections::HashMap;

use glam::{DVec3, Vec2, dvec3};

use crate::formats::reader::{CollisionRules, ReadOptions};
use crate::mesh::{Game, GameMode, Marker, MarkerKind, short_name};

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

/// Brush entities that are drawn but start as not solid. A closed door would shut a walker in.
const PASSABLE: [&str; 5] = ["func_illusionary", "func_door", "momentary_door", "func_water", "func_episodegate"];

/// Half-Life's classes that have a flag which makes them not solid.
const NOT_SOLID_FLAGS: [(&str, u32); 4] =
    [("func_wall_toggle", 1), ("func_conveyor", 2), ("func_rotating", 64), ("func_train", 8)];

#[derive(Default)]
pub struct Entity<'a>(HashMap<&'a str, &'a str>);

/// The text is a list of blocks such as `{ "classname" "light" "origin" "0 0 64" }`.
pub fn parse(text: &str) -> Vec<Entity<'_>> {
    let mut entities: Vec<Entity> = Vec::new();
    let mut rest = text;
    while let Some((before, key, value, after)) = next_pair(rest) {
        if before.contains('{') {
            entities.push(Entity::default());
        }
        if let Some(Entity(fields)) = entities.last_mut() {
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
    entities.retain(|entity| entity.class() == "worldspawn" || entity.is_in_mode(game, mode));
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
        self.0.get(key).copied().unwrap_or_default()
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

    pub fn is_solid(&self) -> bool {
        !self.is_only_a_volume() && !PASSABLE.iter().any(|prefix| self.class().starts_with(prefix))
    }

    /// Whether a flag makes this one not solid, unlike the others of its class.
    pub fn is_flagged_not_solid(&self, game: Game) -> bool {
        game == Game::HalfLife
            && NOT_SOLID_FLAGS.iter().any(|(class, flag)| self.class() == *class && self.has_flag(*flag))
    }

    /// Whether the game ever collides with it. The user can still make the faces of the others solid.
    pub fn needs_a_hull(&self) -> bool {
        !self.is_only_a_volume() && !matches!(self.class(), "func_illusionary" | "func_water")
    }

    fn is_in_mode(&self, game: Game, mode: GameMode) -> bool {
        match (game, mode) {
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
            && self.0.get("gametype").is_none_or(|types| types.contains(name))
    }

    fn has_flag(&self, flag: u32) -> bool {
        self.integer("spawnflags") & flag != 0
    }

    /// Some editors write `2048.000000`.
    fn integer(&self, key: &str) -> u32 {
        self.get(key).trim().parse::<f64>().unwrap_or_default() as u32
    }

    fn vector(&self, key: &str) -> Option<DVec3> {
        let mut numbers = self.get(key).split_whitespace().map(|word| word.parse().ok());
        Some(dvec3(numbers.next()??, numbers.next()??, numbers.next()??)).filter(|vector| vector.is_finite())
    }

    fn marker(&self, kind: MarkerKind, shift: DVec3) -> Marker {
        let degrees = self.get("angle").parse().ok().or(self.vector("angles").map(|angles| angles.y as f32));
        let facing = Vec2::from_angle(degrees.filter(|degrees| degrees.is_finite()).unwrap_or(0.0).to_radians());
        Marker { kind, name: self.class().into(), position: self.origin() + shift, facing: Some(facing.extend(0.0)) }
    }
}

pub fn markers(entities: &[Entity], game: Game, mode: Option<GameMode>) -> Vec<Marker> {
    let is_quake_3 = game == Game::Quake3;
    let mut classes = STARTS;
    if mode.is_some_and(|mode| !mode.is_single_player()) {
        classes.swap(0, 1);
    }
    let starts = classes.iter().flat_map(|class| entities.iter().filter(move |entity| entity.class() == *class));
    // A flag of Quake III hangs an item in the air, where no walker is meant to stand.
    let hangs = |entity: &Entity| is_quake_3 && entity.has_flag(1);
    let is_an_item = |entity: &&Entity| {
        ITEM_PREFIXES.iter().any(|prefix| entity.class().starts_with(prefix))
            && !hangs(entity)
            && entity.class() != NO_ITEM
    };
    let items = entities.iter().filter(is_an_item).map(|item| {
        let is_a_box = !is_quake_3 && BOXES.contains(&item.class());
        item.marker(MarkerKind::Item, if is_a_box { dvec3(16.0, 16.0, 0.0) } else { DVec3::ZERO })
    });
    starts.map(|start| start.marker(MarkerKind::Start, DVec3::ZERO)).chain(items).collect()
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

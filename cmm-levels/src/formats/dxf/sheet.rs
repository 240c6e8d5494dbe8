//! The figures of a drawing's model space, with every block put in its places.

use std::collections::BTreeMap;

use cmm_build::Level;
use glam::{DAffine2, DVec2};

use super::figures::{self, Figure, plane_of};
use super::records::{Group, Groups, Record, runs, unescaped};
use crate::curves::pose;
use crate::error::LevelError;
use crate::layers::is_asked_for;
use crate::names::is_off_the_floor;
use crate::omissions::{Omission, Omissions};
use crate::options::ReadOptions;
use crate::text::{MAX_NESTING, quote};

/// These never block, so they get no note.
const ANNOTATIONS: [&str; 18] = [
    "ACAD_TABLE",
    "ARC_DIMENSION",
    "ATTDEF",
    "ATTRIB",
    "DIMENSION",
    "ENDBLK",
    "LEADER",
    "MLEADER",
    "MTEXT",
    "MULTILEADER",
    "POINT",
    "RAY",
    "SEQEND",
    "TEXT",
    "TOLERANCE",
    "VIEWPORT",
    "WIPEOUT",
    "XLINE",
];
const HIDDEN: Omission = Omission { noun: "hidden figure", why: "on layers", remedy: "--layer" };
const IN_SYMBOL: Omission = Omission { noun: "figure", why: "in blocks that are no walls", remedy: "--layer" };
const UNREAD: Omission =
    Omission { noun: "object", why: "of kinds that are not read", remedy: "explode or flatten them" };
const EXTERNAL: Omission = Omission { noun: "external reference", why: "to other drawings", remedy: "bind them" };

#[derive(Clone, Copy)]
struct Block<'a> {
    header: &'a [Group<'a>],
    entities: &'a [Record<'a>],
}

#[derive(Clone, Copy, Default)]
struct LayerState {
    is_frozen: bool,
    is_off: bool,
    is_asked_for: bool,
}

/// What an insert hands down to its block.
#[derive(Clone, Copy)]
struct Context<'a> {
    layer: &'a str,
    place: DAffine2,
    depth: usize,
    is_hidden: bool,
    /// The name of a block that is a door or the like.
    symbol: Option<&'a str>,
}

pub struct Sheet<'a> {
    /// Each with its layer.
    pub figures: Vec<(&'a str, Figure)>,
    pub omissions: Omissions,
    blocks: BTreeMap<String, Block<'a>>,
    table: BTreeMap<String, &'a [Group<'a>]>,
    states: BTreeMap<&'a str, LayerState>,
    options: &'a ReadOptions,
    work: usize,
}

/// With the record that opens it, which holds all of a header.
fn section<'a>(records: &'a [Record<'a>], name: &str) -> &'a [Record<'a>] {
    let is_named = |part: &&[Record]| part.first().is_some_and(|first| first.groups.text(2).eq_ignore_ascii_case(name));
    records.split(|record| record.kind == "ENDSEC").find(is_named).unwrap_or_default()
}

/// The value of `$INSUNITS`.
pub fn unit_code(records: &[Record]) -> Option<usize> {
    let variable = runs(&section(records, "HEADER").first()?.groups, 9)
        .find(|run| run[0].text.eq_ignore_ascii_case("$INSUNITS"))?;
    Some(variable.number(70) as usize)
}

impl<'a> Sheet<'a> {
    pub fn new(records: &'a [Record<'a>], options: &'a ReadOptions) -> Result<Self, LevelError> {
        let key = |record: &Record| record.groups.text(2).to_uppercase();
        let blocks = section(records, "BLOCKS")
            .chunk_by(|_, next| next.kind != "BLOCK")
            .filter(|block| block[0].kind == "BLOCK");
        let layers = section(records, "TABLES").iter().filter(|record| record.kind == "LAYER");
        let mut sheet = Self {
            figures: Vec::new(),
            omissions: Omissions::default(),
            blocks: blocks
                .map(|block| (key(&block[0]), Block { header: &block[0].groups, entities: &block[1..] }))
                .collect(),
            table: layers.map(|layer| (key(layer), &layer.groups[..])).collect(),
            states: BTreeMap::new(),
            options,
            work: 0,
        };
        let outermost = Context { layer: "0", place: DAffine2::IDENTITY, depth: 0, is_hidden: false, symbol: None };
        let mut in_model = section(records, "ENTITIES").iter().skip(1).filter(|entity| !entity.groups.has_flag(67, 1));
        in_model.try_for_each(|entity| sheet.add(entity, outermost))?;
        Ok(sheet)
    }

    /// Every layer that has an entity, hidden or not.
    pub fn layers(&self) -> impl Iterator<Item = &'a str> {
        self.states.keys().copied()
    }

    fn state(&mut self, layer: &'a str) -> LayerState {
        *self.states.entry(layer).or_insert_with(|| {
            let entry = self.table.get(&layer.to_uppercase()).copied().unwrap_or_default();
            let is_asked_for = is_asked_for(&unescaped(layer), self.options);
            LayerState {
                is_frozen: entry.has_flag(70, 1) && !is_asked_for,
                is_off: entry.number(62) < 0.0 && !is_asked_for,
                is_asked_for,
            }
        })
    }

    fn spend(&mut self, work: usize) -> Result<(), LevelError> {
        self.work = self.work.saturating_add(work);
        match self.work {
            ..=Level::MAX_POINTS => Ok(()),
            _ => Err(LevelError::new(format!(
                "the blocks expand to more than the limit of {} points",
                Level::MAX_POINTS
            ))),
        }
    }

    fn add(&mut self, entity: &'a Record<'a>, mut context: Context<'a>) -> Result<(), LevelError> {
        self.spend(1)?;
        // Inside a block, layer 0 stands for the layer of the insert.
        context.layer = Some(entity.groups.text(8)).filter(|layer| !["", "0"].contains(layer)).unwrap_or(context.layer);
        let state = self.state(context.layer);
        // An insert on a frozen layer hides all of its block. One on a layer that is off hides only what takes that layer.
        context.is_hidden = context.is_hidden && !state.is_asked_for || state.is_frozen;
        context.is_hidden |= entity.groups.has_flag(60, 1);
        if entity.kind == "INSERT" {
            return self.insert(&entity.groups, context);
        }
        let Some((figures, plane)) = figures::of(entity) else {
            let could_block = !(ANNOTATIONS.contains(&&*entity.kind) || context.is_hidden || state.is_off);
            self.omissions.add(UNREAD, &entity.kind, usize::from(could_block));
            return Ok(());
        };
        let place = context.place * plane;
        for mut figure in figures {
            self.spend(figure.rings_mut().map(|ring| ring.len()).sum())?;
            figure.rings_mut().flatten().for_each(|point| *point = place.transform_point2(*point));
            match context.symbol.filter(|_| !state.is_asked_for) {
                _ if context.is_hidden || state.is_off => self.omissions.add(HIDDEN, &unescaped(context.layer), 1),
                Some(block) => self.omissions.add(IN_SYMBOL, &unescaped(block), 1),
                None => self.figures.push((context.layer, figure)),
            }
        }
        Ok(())
    }

    fn insert(&mut self, insert: &'a [Group<'a>], context: Context<'a>) -> Result<(), LevelError> {
        const IS_EXTERNAL: i64 = 4 | 8;
        let name = insert.text(2);
        let fail = |cause: &str| LevelError::at(format!("block {}", quote(name)), cause);
        let block = *self.blocks.get(&name.to_uppercase()).ok_or_else(|| fail("it is inserted but not defined"))?;
        if context.depth == MAX_NESTING {
            return Err(fail("blocks nest deeper than the limit, or this one contains itself"));
        } else if block.header.has_flag(70, IS_EXTERNAL) && !context.is_hidden {
            self.omissions.add(EXTERNAL, Some(block.header.text(1)).filter(|path| !path.is_empty()).unwrap_or(name), 1);
        }
        let [columns, rows] = [70, 71].map(|code| (insert.number(code) as usize).max(1));
        self.spend(columns.saturating_mul(rows))?;
        let frame = context.place * plane_of(insert) * pose(insert.point(10), insert.number(50).to_radians());
        let scale = DAffine2::from_scale([41, 42].map(|code| insert.number_or(code, 1.0)).into());
        let (symbol, spacing) = (
            context.symbol.or(is_off_the_floor(name).then(|| block.header.text(2))),
            DVec2::new(insert.number(44), insert.number(45)),
        );
        for index in 0..columns * rows {
            let step = DVec2::new((index % columns) as f64, (index / columns) as f64) * spacing;
            let place =
                frame * DAffine2::from_translation(step) * scale * DAffine2::from_translation(-block.header.point(10));
            let inner = Context { place, symbol, depth: context.depth + 1, ..context };
            block.entities.iter().try_for_each(|entity| self.add(entity, inner))?;
        }
        Ok(())
    }
}

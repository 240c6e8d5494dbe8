//! A crowd's run as a GIF, written frame by frame.

use std::path::Path;

use anyhow::Result;
use cmm_crowd::Crowd;
use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;
use glam::DVec2;
use tiny_skia::Pixmap;

use super::{Picture, Storey, png};

const SIZE: u32 = 720;
/// In hundredths of a second.
const FRAME_TIME: u16 = 6;
/// The palette has this many steps of red, green and blue, and then the level's own two colours.
const STEPS: u8 = 6;
const OWN_COLOURS: [[u8; 4]; 2] = [super::layers::SOLID, super::layers::GROUND];
const UNCHANGED: u8 = 255;

pub struct Animation {
    encoder: gif::Encoder<AtomicFile>,
    picture: Picture,
    view: [DVec2; 2],
    /// The map that was last drawn, and how it looks.
    map: CorridorMap,
    level: Pixmap,
    shown: Vec<u8>,
}

fn index_of(pixel: &[u8; 4]) -> u8 {
    let step = |value: u8| ((u16::from(value) + 25) / 51) as u8;
    let own = OWN_COLOURS.iter().position(|colour| colour == pixel);
    own.map_or((step(pixel[0]) * STEPS + step(pixel[1])) * STEPS + step(pixel[2]), |own| STEPS.pow(3) + own as u8)
}

fn backdrop(map: &CorridorMap, view: [DVec2; 2], storey: Storey) -> Result<(Picture, Pixmap)> {
    let mut picture = Picture::of_storey(map, view, SIZE, storey)?;
    picture.add_features(map);
    png::render(&picture).map(|level| (picture, level))
}

impl Animation {
    pub fn create(path: &Path, map: &CorridorMap, storey: Storey) -> Result<Self> {
        let (picture, level) = backdrop(map, map.bounds(), storey)?;
        let cube = (0..STEPS.pow(3))
            .flat_map(|index| [index / STEPS / STEPS, index / STEPS % STEPS, index % STEPS].map(|step| step * 51));
        let mut palette: Vec<u8> = cube.chain(OWN_COLOURS.iter().flat_map(|colour| colour[..3].to_vec())).collect();
        palette.resize(3 * 256, 0);
        let mut encoder =
            gif::Encoder::new(AtomicFile::create(path)?, picture.size.x as u16, picture.size.y as u16, &palette)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self {
            encoder,
            shown: vec![UNCHANGED; picture.size.element_product() as usize],
            picture,
            map: map.clone(),
            view: map.bounds(),
            level,
        })
    }

    pub fn add(&mut self, crowd: &Crowd) -> Result<()> {
        if crowd.map().changes_since(&self.map).is_none_or(|mut changes| changes.next().is_some()) {
            self.map = crowd.map().clone();
            (self.picture, self.level) = backdrop(&self.map, self.view, self.picture.storey.clone())?;
        }
        self.picture.shapes.clear();
        self.picture.add_crowd(crowd);
        let mut pixmap = self.level.clone();
        png::paint(&self.picture, &mut pixmap);
        let indices = pixmap.data().as_chunks().0.iter().map(index_of);
        let changes = indices
            .zip(&mut self.shown)
            .map(|(index, shown)| if std::mem::replace(shown, index) == index { UNCHANGED } else { index });
        let mut frame = gif::Frame::from_indexed_pixels(
            pixmap.width() as u16,
            pixmap.height() as u16,
            changes.collect::<Vec<u8>>(),
            Some(UNCHANGED),
        );
        frame.delay = FRAME_TIME;
        Ok(self.encoder.write_frame(&frame)?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner()?.commit()?)
    }
}

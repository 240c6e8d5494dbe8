//! Writes trajectories on a thread of their own, so that the crowd need not wait for the disk.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, ensure};
use cmm_map::internal::AtomicFile;
use cmm_study::{TrajectoryFormat, TrajectoryRow, TrajectoryWriter};
use parquet::basic::Encoding;
use parquet::data_type::{DataType, DoubleType, Int64Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use crate::coordinates::Coordinates;
use crate::output::{extension, note};

/// Small frames are sent together, until there are this many rows. That is also a Parquet row group.
const BATCH: usize = 1 << 16;

#[derive(Default)]
struct Batch {
    /// Each frame's step, and its rows.
    frames: Vec<(u64, Range<usize>)>,
    rows: Vec<TrajectoryRow>,
}

/// The writer's ends of the channels.
struct Inbox {
    full: Receiver<Option<Batch>>,
    emptied: Sender<Batch>,
    run: Run,
}

/// What is known of a run before it starts.
#[derive(Clone, Copy)]
pub struct Run {
    pub coordinates: Coordinates,
    pub dt: f64,
    pub steps: u64,
    pub has_groups: bool,
    pub has_flights: bool,
}

impl Run {
    fn has_heights(self) -> bool {
        self.coordinates.has_floors || self.has_flights
    }
}

pub struct Trajectories {
    every: u64,
    batch: Batch,
    /// The writer finishes the file when it gets nothing, and abandons it if the channel closes first.
    sender: Option<SyncSender<Option<Batch>>>,
    /// Batches are used again, since fresh memory costs more than filling it does.
    emptied: Receiver<Batch>,
    writer: Option<JoinHandle<Result<()>>>,
}

impl Trajectories {
    pub fn create(path: &Path, mut run: Run, every: u64) -> Result<Self> {
        let format = match extension(path).as_str() {
            "parquet" => None,
            "txt" => Some(TrajectoryFormat::PedPy),
            other => {
                if !matches!(other, "csv" | "") {
                    note(format_args!("{}: written as CSV; trajectories are .csv, .parquet or .txt", path.display()));
                }
                Some(TrajectoryFormat::Csv { heights: run.has_heights(), groups: run.has_groups })
            }
        };
        ensure!(
            format != Some(TrajectoryFormat::PedPy) || run.coordinates.projection.is_none(),
            "PedPy's text is in metres, so --lonlat does not apply"
        );
        // PedPy's x and y are the plan, whichever axis of the scene points up.
        run.coordinates.y_up &= format != Some(TrajectoryFormat::PedPy);
        let file = AtomicFile::create(path)?;
        let ((sender, full), (returner, emptied)) = (sync_channel(1), channel());
        let inbox = Inbox { full, emptied: returner, run };
        let writer = std::thread::spawn(move || match format {
            Some(format) => write_text(TrajectoryWriter::new(file, format, run.dt, every)?, inbox),
            None => write_parquet(file, inbox),
        });
        Ok(Self { every, batch: Batch::default(), sender: Some(sender), emptied, writer: Some(writer) })
    }

    pub fn add(&mut self, step: u64, rows: impl Iterator<Item = TrajectoryRow>) -> Result<()> {
        if step.is_multiple_of(self.every) {
            let first = self.batch.rows.len();
            rows.for_each(|row| self.batch.rows.push(row));
            self.batch.frames.extend((self.batch.rows.len() > first).then_some((step, first..self.batch.rows.len())));
        }
        if self.batch.rows.len() < BATCH {
            return Ok(());
        }
        let batch = std::mem::replace(&mut self.batch, self.emptied.try_recv().unwrap_or_default());
        self.send(Some(batch))
    }

    pub fn finish(mut self) -> Result<()> {
        let rest = std::mem::take(&mut self.batch);
        self.send(Some(rest))?;
        self.send(None)?;
        self.join()
    }

    fn send(&mut self, message: Option<Batch>) -> Result<()> {
        // It stops listening only when it has failed.
        if self.sender.as_ref().is_some_and(|sender| sender.send(message).is_ok()) { Ok(()) } else { self.join() }
    }

    fn join(&mut self) -> Result<()> {
        self.sender = None;
        self.writer.take().map_or(Ok(()), |writer| writer.join().unwrap_or_else(|_| Err(anyhow!("the writer failed"))))
    }
}

impl Drop for Trajectories {
    /// Gives the writer the time to remove its unfinished file.
    fn drop(&mut self) {
        drop(self.join());
    }
}

impl Inbox {
    /// Passes on each batch, in the coordinates of the file, until the run ends.
    fn for_each(&self, mut write: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        let coordinates = self.run.coordinates;
        while let Some(mut batch) = self.full.recv()? {
            if coordinates.projection.is_some() {
                batch.rows.iter_mut().for_each(|row| row.position = coordinates.write_in_plan(row.position).into());
            }
            if coordinates.y_up {
                batch.rows.iter_mut().for_each(|row| std::mem::swap(&mut row.position.y, &mut row.height));
            }
            write(&batch)?;
            batch.frames.clear();
            batch.rows.clear();
            drop(self.emptied.send(batch));
        }
        Ok(())
    }
}

fn write_text(writer: TrajectoryWriter<AtomicFile>, inbox: Inbox) -> Result<()> {
    let mut writer = writer.digits(if inbox.run.coordinates.projection.is_some() { 9 } else { 4 });
    inbox.for_each(|batch| {
        for (step, rows) in batch.frames.iter().cloned() {
            writer.write(step, batch.rows[rows].iter().copied())?;
        }
        Ok(())
    })?;
    Ok(writer.into_inner().commit()?)
}

fn write_parquet(file: AtomicFile, inbox: Inbox) -> Result<()> {
    let run = inbox.run;
    let height = if run.has_heights() { "required double z;" } else { "" };
    let group = if run.has_groups { "optional int64 group;" } else { "" };
    let schema = format!(
        "message trajectories {{ required int64 id; required int64 frame; required double x; required double y; {height} {group} }}"
    );
    let mut settings =
        WriterProperties::builder().set_dictionary_enabled(false).set_statistics_enabled(EnabledStatistics::None);
    for whole_numbers in ["id", "frame", "group"] {
        settings = settings.set_column_encoding(whole_numbers.into(), Encoding::DELTA_BINARY_PACKED);
    }
    let mut writer =
        SerializedFileWriter::new(file, Arc::new(parse_message_type(&schema)?), Arc::new(settings.build()))?;
    inbox.for_each(|batch| {
        let (mut columns, rows) = (writer.next_row_group()?, || batch.rows.iter());
        let steps = batch.frames.iter().flat_map(|(step, rows)| std::iter::repeat_n(*step as i64, rows.len()));
        write_column::<Int64Type>(&mut columns, rows().map(|row| row.id as i64), None)?;
        write_column::<Int64Type>(&mut columns, steps, None)?;
        write_column::<DoubleType>(&mut columns, rows().map(|row| row.position.x), None)?;
        write_column::<DoubleType>(&mut columns, rows().map(|row| row.position.y), None)?;
        if run.has_heights() {
            write_column::<DoubleType>(&mut columns, rows().map(|row| row.height), None)?;
        }
        if run.has_groups {
            let is_given = Vec::from_iter(rows().map(|row| i16::from(row.group.is_some())));
            write_column::<Int64Type>(
                &mut columns,
                rows().filter_map(|row| row.group.map(i64::from)),
                Some(&is_given),
            )?;
        }
        columns.close()?;
        Ok(())
    })?;
    Ok(writer.into_inner()?.commit()?)
}

fn write_column<T: DataType>(
    columns: &mut SerializedRowGroupWriter<AtomicFile>,
    values: impl Iterator<Item = T::T>,
    is_given: Option<&[i16]>,
) -> Result<()> {
    let mut column = columns.next_column()?.ok_or_else(|| anyhow!("the schema has too few columns"))?;
    column.typed::<T>().write_batch(&Vec::from_iter(values), is_given, None)?;
    Ok(column.close()?)
}

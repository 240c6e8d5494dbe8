//! Writes trajectories on a thread of their own, so that the crowd need not wait for the disk.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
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
const BATCH: usize = 1 << 17;

/// Each row with its step.
type Batch = Vec<(u64, TrajectoryRow)>;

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
        let (file, (sender, receiver)) = (AtomicFile::create(path)?, sync_channel(1));
        let writer = std::thread::spawn(move || match format {
            Some(format) => write_text(TrajectoryWriter::new(file, format, run.dt, every)?, run, receiver),
            None => write_parquet(file, run, receiver),
        });
        Ok(Self { every, batch: Vec::new(), sender: Some(sender), writer: Some(writer) })
    }

    pub fn add(&mut self, step: u64, rows: impl Iterator<Item = TrajectoryRow>) -> Result<()> {
        if step.is_multiple_of(self.every) {
            self.batch.extend(rows.map(|row| (step, row)));
        }
        if self.batch.len() < BATCH {
            return Ok(());
        }
        let empty = Vec::with_capacity(self.batch.len());
        let batch = std::mem::replace(&mut self.batch, empty);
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

fn next_batch(receiver: &Receiver<Option<Batch>>, run: Run) -> Result<Option<Batch>> {
    let mut batch = receiver.recv()?;
    for (_, row) in batch.iter_mut().flatten() {
        row.position = run.coordinates.write_in_plan(row.position).into();
        if run.coordinates.y_up {
            std::mem::swap(&mut row.position.y, &mut row.height);
        }
    }
    Ok(batch)
}

fn write_text(writer: TrajectoryWriter<AtomicFile>, run: Run, receiver: Receiver<Option<Batch>>) -> Result<()> {
    let mut writer = writer.digits(if run.coordinates.projection.is_some() { 9 } else { 4 });
    while let Some(batch) = next_batch(&receiver, run)? {
        batch
            .chunk_by(|a, b| a.0 == b.0)
            .try_for_each(|frame| writer.write(frame[0].0, frame.iter().map(|entry| entry.1)))?;
    }
    Ok(writer.into_inner().commit()?)
}

fn write_parquet(file: AtomicFile, run: Run, receiver: Receiver<Option<Batch>>) -> Result<()> {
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
    while let Some(batch) = next_batch(&receiver, run)? {
        let (mut columns, rows) = (writer.next_row_group()?, || batch.iter().map(|entry| entry.1));
        write_column::<Int64Type>(&mut columns, rows().map(|row| row.id as i64), None)?;
        write_column::<Int64Type>(&mut columns, batch.iter().map(|entry| entry.0 as i64), None)?;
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
    }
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

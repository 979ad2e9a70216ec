//! Runs a blank circuit for its constraints, and writes them as they come, so that memory does not grow with the
//! circuit. `proofs/filecoin/matrices.hpp` describes the file.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::io::{self, Write};

use bellpepper_core::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar as Fr;
use ff::Field;
use sha2::{Digest, Sha256};

use crate::messages::{push_leb128, VERSION};

const MAGIC: &[u8; 4] = b"PMFM";
const CHUNK_ROWS: u64 = 1 << 14;

/// What bellpepper calls the wires that its gadgets only ever set to 0 or 1.
const BIT_NAMES: [&str; 7] = ["boolean", "xor result", "and result", "and not result", "nor result", "ch", "maj"];

type Term = (Index, u32);

/// The limbs of a Montgomery form are well mixed already, and there are some 10^9 to look up.
#[derive(Default)]
struct LimbHasher(u64);

impl Hasher for LimbHasher {
    fn write(&mut self, bytes: &[u8]) {
        for limb in bytes.chunks_exact(8) {
            let limb = u64::from_le_bytes(limb.try_into().expect("it has eight bytes"));
            self.0 = (self.0 ^ limb).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
struct Dictionary {
    places: HashMap<[u64; 4], u32, BuildHasherDefault<LimbHasher>>,
    plain: Vec<u8>,
}

impl Dictionary {
    fn place(&mut self, coefficient: &Fr) -> u32 {
        let next = self.places.len() as u32;
        *self.places.entry(blst::blst_fr::from(*coefficient).l).or_insert_with(|| {
            self.plain.extend(coefficient.to_bytes_le());
            next
        })
    }
}

/// Takes the rows of A, B and C in turn.
struct ChunkWriter {
    file: Box<dyn Write + Send>,
    /// A constraint system cannot return an error, so the first is kept for the end.
    outcome: io::Result<()>,
    rows: u64,
    chunk: Vec<u8>,
    previous_auxiliary: i64,
    written: u64,
    index: Vec<u8>,
}

impl ChunkWriter {
    fn write(&mut self, bytes: &[u8]) {
        if self.outcome.is_ok() {
            self.outcome = self.file.write_all(bytes);
        }
        self.written += bytes.len() as u64;
    }

    fn add(&mut self, terms: impl ExactSizeIterator<Item = Term>) {
        push_leb128(&mut self.chunk, terms.len() as u64);
        for (wire, coefficient) in terms {
            let code = match wire {
                Index::Input(i) => (i as u64) << 1,
                Index::Aux(i) => {
                    let step = i as i64 - std::mem::replace(&mut self.previous_auxiliary, i as i64);
                    (((step << 1) ^ (step >> 63)) as u64) << 1 | 1
                }
            };
            push_leb128(&mut self.chunk, code);
            push_leb128(&mut self.chunk, coefficient.into());
        }
        self.rows += 1;
        if self.rows.is_multiple_of(3 * CHUNK_ROWS) {
            self.close_chunk();
        }
    }

    fn close_chunk(&mut self) {
        let chunk = std::mem::take(&mut self.chunk);
        self.write(&chunk);
        self.index.extend(self.written.to_le_bytes());
        self.index.extend(Sha256::digest(&chunk));
        self.previous_auxiliary = 0;
    }
}

#[derive(Clone, Copy)]
pub struct Counts {
    inputs: usize,
    auxiliaries: usize,
    bits: usize,
    /// Of all three matrices.
    rows: u64,
}

impl Counts {
    /// A circuit starts with the constant one.
    pub const START: Self = Self { inputs: 1, auxiliaries: 0, bits: 0, rows: 0 };
}

/// The rows that come after a circuit's head, kept to be written again. A PoRep's challenge has 40 million terms.
struct Part {
    head: Counts,
    row_lengths: Vec<u32>,
    /// An input i is 2i, and an auxiliary wire i is 2i + 1.
    terms: Vec<(u32, u32)>,
}

pub struct Recorder {
    writer: ChunkWriter,
    dictionary: Dictionary,
    inputs: usize,
    auxiliaries: usize,
    bits: usize,
    row: Vec<Term>,
    part: Option<Part>,
}

impl Recorder {
    pub fn new(file: impl Write + Send + 'static) -> Self {
        let mut writer = ChunkWriter {
            file: Box::new(file),
            outcome: Ok(()),
            rows: 0,
            chunk: vec![],
            previous_auxiliary: 0,
            written: 0,
            index: vec![],
        };
        writer.write(MAGIC);
        writer.write(&VERSION.to_le_bytes());
        let mut dictionary = Dictionary::default();
        dictionary.place(&Fr::ONE);
        dictionary.place(&-Fr::ONE);
        Self { writer, dictionary, inputs: 1, auxiliaries: 0, bits: 0, row: vec![], part: None }
    }

    pub fn measure(circuit: impl Circuit<Fr>) -> Result<Counts, SynthesisError> {
        let mut recorder = Self::new(io::sink());
        circuit.synthesize(&mut recorder)?;
        let Self { inputs, auxiliaries, bits, writer, .. } = recorder;
        Ok(Counts { inputs, auxiliaries, bits, rows: writer.rows })
    }

    /// Records a circuit that is a head and then `copies` of a part, which share only the head's wires. It runs
    /// `with_one`, which has the head and one copy.
    pub fn record_copies(
        &mut self,
        head: Counts,
        with_one: impl Circuit<Fr>,
        copies: usize,
    ) -> Result<(), SynthesisError> {
        self.part = Some(Part { head, row_lengths: vec![], terms: vec![] });
        with_one.synthesize(self)?;
        self.repeat(copies);
        Ok(())
    }

    fn repeat(&mut self, copies: usize) {
        let Some(Part { head, row_lengths, terms }) = self.part.take() else { return };
        let (inputs, auxiliaries) = (self.inputs - head.inputs, self.auxiliaries - head.auxiliaries);
        for copy in 1..copies {
            let shift = |&(code, coefficient): &(u32, u32)| {
                let moved = |i, first, count| if i < first { i } else { i + copy * count };
                let wire = match (code % 2, code as usize / 2) {
                    (0, i) => Index::Input(moved(i, head.inputs, inputs)),
                    (_, i) => Index::Aux(moved(i, head.auxiliaries, auxiliaries)),
                };
                (wire, coefficient)
            };
            let mut rest = terms.iter();
            for &length in &row_lengths {
                self.writer.add(rest.by_ref().take(length as usize).map(shift));
            }
        }
        self.inputs += (copies - 1) * inputs;
        self.auxiliaries += (copies - 1) * auxiliaries;
        self.bits += (copies - 1) * (self.bits - head.bits);
    }

    #[inline(never)]
    fn add(&mut self, sum: LinearCombination<Fr>) {
        self.row.clear();
        for (variable, coefficient) in sum.iter().filter(|(_, &coefficient)| coefficient != Fr::ZERO) {
            let place = if *coefficient == Fr::ONE { 0 } else { self.dictionary.place(coefficient) };
            self.row.push((variable.0, place));
        }
        self.writer.add(self.row.iter().copied());
        if let Some(part) = self.part.as_mut().filter(|part| self.writer.rows > part.head.rows) {
            part.row_lengths.push(self.row.len() as u32);
            part.terms.extend(self.row.iter().map(|&(wire, coefficient)| match wire {
                Index::Input(i) => (2 * i as u32, coefficient),
                Index::Aux(i) => (2 * i as u32 + 1, coefficient),
            }));
        }
    }

    #[inline(never)]
    fn add_auxiliary(&mut self, name: String) -> Variable {
        self.bits += usize::from(BIT_NAMES.contains(&name.as_str()));
        self.auxiliaries += 1;
        Variable(Index::Aux(self.auxiliaries - 1))
    }

    pub fn finish(mut self) -> io::Result<()> {
        for i in 0..self.inputs {
            self.add(LinearCombination::from_variable(Variable(Index::Input(i))));
            self.add(LinearCombination::zero());
            self.add(LinearCombination::zero());
        }
        let mut writer = self.writer;
        if !writer.chunk.is_empty() {
            writer.close_chunk();
        }
        let mut footer = [&self.dictionary.plain[..], &writer.index].concat();
        let counts =
            [(writer.rows / 3) as usize, self.inputs, self.auxiliaries, self.bits, self.dictionary.places.len()];
        counts.iter().for_each(|&count| footer.extend((count as u64).to_le_bytes()));
        writer.write(&footer);
        writer.write(&Sha256::digest(&footer));
        writer.outcome
    }
}

// A blank circuit has no values, and its closures for them must not be called.
impl ConstraintSystem<Fr> for Recorder {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, name: A, _: F) -> Result<Variable, SynthesisError>
    where
        A: FnOnce() -> AR,
        AR: Into<String>,
    {
        Ok(self.add_auxiliary(name().into()))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, _: F) -> Result<Variable, SynthesisError> {
        self.inputs += 1;
        Ok(Variable(Index::Input(self.inputs - 1)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, c: LC)
    where
        LA: FnOnce(LinearCombination<Fr>) -> LinearCombination<Fr>,
        LB: FnOnce(LinearCombination<Fr>) -> LinearCombination<Fr>,
        LC: FnOnce(LinearCombination<Fr>) -> LinearCombination<Fr>,
    {
        self.add(a(LinearCombination::zero()));
        self.add(b(LinearCombination::zero()));
        self.add(c(LinearCombination::zero()));
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}

//! Merkle trees of any size, of which only a few nodes are ever computed.

use std::collections::{BTreeMap, HashMap};

use blstrs::Scalar as Fr;
use filecoin_hashers::{poseidon::PoseidonFunction, HashFunction, Hasher, PoseidonArity};
use sha2::{Digest, Sha256};
use storage_proofs_core::merkle::MerkleProof;

use super::{truncated, Sector};

#[derive(Clone, Copy, PartialEq)]
pub enum Hash {
    /// Tree D, which is binary.
    Sha256,
    /// Trees C and R, which have arity 8 and a binary level at the top if the size needs one.
    Poseidon,
}

pub fn poseidon(inputs: &[Fr]) -> Fr {
    PoseidonFunction::hash(&inputs.iter().flat_map(Fr::to_bytes_le).collect::<Vec<u8>>()).into()
}

/// A node is named by the count of bits in its span of leaves, and by its first leaf.
type Given<'a> = Box<dyn Fn(u32, u64) -> Option<Fr> + 'a>;

pub struct Tree<'a> {
    hash: Hash,
    index_bits: u32,
    /// The value of a node that is not the hash of its children.
    given: Given<'a>,
    /// The bits of a leaf's index on which its value depends.
    mask: u64,
    computed: HashMap<(u32, u64), Fr>,
}

impl<'a> Tree<'a> {
    /// A whole tree, whose leaves depend only on the bits of their index that `mask` has. So most of its nodes are
    /// equal.
    pub fn repeating(hash: Hash, leaves: u64, mask: u64, leaf: impl Fn(u64) -> Fr + 'a) -> Self {
        let given = Box::new(move |span_bits, first| (span_bits == 0).then(|| leaf(first)));
        Self { hash, index_bits: leaves.ilog2(), given, mask, computed: HashMap::new() }
    }

    /// A Poseidon tree in which only these leaves can be opened. Every node that is above none of them is random.
    pub fn sparse(leaves: u64, opened: BTreeMap<u64, Fr>, sector: Sector, name: &'a str) -> Self {
        let given =
            Box::new(move |span_bits: u32, first: u64| match opened.range(first..first + (1 << span_bits)).next() {
                None => Some(sector.draw(name, [span_bits.into(), first])),
                Some((_, &leaf)) => (span_bits == 0).then_some(leaf),
            });
        Self { hash: Hash::Poseidon, index_bits: leaves.ilog2(), given, mask: u64::MAX, computed: HashMap::new() }
    }

    /// The span of the children of a node that has this span.
    fn child_bits(&self, span_bits: u32) -> u32 {
        span_bits - if self.hash == Hash::Poseidon && span_bits.is_multiple_of(3) { 3 } else { 1 }
    }

    fn children(&mut self, span_bits: u32, first: u64) -> Vec<Fr> {
        let child_bits = self.child_bits(span_bits);
        (0..1 << (span_bits - child_bits)).map(|i| self.node(child_bits, first + (i << child_bits))).collect()
    }

    pub fn node(&mut self, span_bits: u32, first: u64) -> Fr {
        let first = first & self.mask;
        if let Some(value) = self.computed.get(&(span_bits, first)).copied().or_else(|| (self.given)(span_bits, first))
        {
            return value;
        }
        let children = self.children(span_bits, first);
        let value = match self.hash {
            Hash::Poseidon => poseidon(&children),
            Hash::Sha256 => truncated(children.iter().fold(Sha256::new(), |sha, x| sha.chain_update(x.to_bytes_le()))),
        };
        self.computed.insert((span_bits, first), value);
        value
    }

    pub fn root(&mut self) -> Fr {
        self.node(self.index_bits, 0)
    }

    /// Each level's siblings and the path's position among them, from the bottom up.
    fn levels(&mut self, leaf: u64) -> Vec<(Vec<Fr>, usize)> {
        let mut levels = Vec::new();
        let mut span_bits = self.index_bits;
        while span_bits > 0 {
            let mut siblings = self.children(span_bits, leaf >> span_bits << span_bits);
            span_bits = self.child_bits(span_bits);
            let position = (leaf >> span_bits) as usize % siblings.len();
            siblings.remove(position);
            levels.insert(0, (siblings, position));
        }
        levels
    }

    pub fn open<H: Hasher, A: PoseidonArity, B: PoseidonArity, C: PoseidonArity>(
        &mut self,
        leaf: u64,
    ) -> MerkleProof<H, A, B, C> {
        let typed = |(siblings, position): (Vec<Fr>, usize)| (siblings.into_iter().map(Into::into).collect(), position);
        let levels = self.levels(leaf).into_iter().map(typed).collect();
        MerkleProof::from_parts(self.node(0, leaf).into(), self.root().into(), levels)
    }
}

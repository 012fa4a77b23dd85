//! The shape of a function's control flow: order, predecessors, dominators and loops.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use crate::function::table;
use crate::{Block, Function};

/// The reachable blocks, and the dominator tree as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
pub struct Cfg {
    /// Reverse postorder: a block comes after its dominators, and a branch's first target before its second.
    pub order: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
    predecessors: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// One more than its index in the order, and zero if unreachable.
    position: u32,
    /// Its part of the list of all predecessors.
    predecessors: (u32, u32),
    dominator: Option<Block>,
    /// The blocks that it dominates are numbered `first..first + size` in a walk of the tree.
    first: u32,
    size: u32,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        Self::of_graph(function.entry(), |block| successors(function, block))
    }

    /// No edge may lead to `entry`.
    pub fn of_graph<I: DoubleEndedIterator<Item = Block>>(entry: Block, successors: impl Fn(Block) -> I) -> Self {
        let order = order_from(entry, &successors);
        let mut nodes = table::<Block, Node>(order.iter().max().map_or(0, |last| last.index() + 1));
        order.iter().flat_map(|&block| successors(block)).for_each(|next| nodes[next].size += 1);
        let mut total = 0;
        for (position, &block) in (1..).zip(&order) {
            let edges = nodes[block].size;
            nodes[block] = Node { position, predecessors: (total, total), ..Node::default() };
            total += edges;
        }
        let mut predecessors = vec![entry; total as usize];
        for &block in &order {
            for next in successors(block) {
                let (start, end) = &mut nodes[next].predecessors;
                if start == end || predecessors[*end as usize - 1] != block {
                    predecessors[*end as usize] = block;
                    *end += 1;
                }
            }
        }
        let mut cfg = Self { order, nodes, predecessors };
        cfg.refine_dominators();
        cfg.number_tree();
        // One round is enough unless a loop has several entries.
        let enters_sideways = |cfg: &Self, block| {
            cfg.predecessors(block)
                .iter()
                .any(|&from| cfg.position(from) > cfg.position(block) && !cfg.dominates(block, from))
        };
        if cfg.order.iter().any(|&block| enters_sideways(&cfg, block)) {
            while cfg.refine_dominators() {}
            cfg.number_tree();
        }
        cfg
    }

    /// Whether any changed.
    fn refine_dominators(&mut self) -> bool {
        let mut changed = false;
        for &block in &self.order[1..] {
            let is_known = |&other: &Block| other == self.order[0] || self.nodes[other].dominator.is_some();
            // Latest first, so that a long chain of exits to one block is climbed only once.
            let known = self.predecessors(block).iter().rev().copied().filter(is_known);
            let dominator = known.reduce(|a, b| self.common_dominator(a, b));
            changed |= std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
        }
        changed
    }

    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.position(a) > self.position(b) { &mut a } else { &mut b };
            *later = self.nodes[*later].dominator.unwrap_or(self.order[0]);
        }
        a
    }

    fn number_tree(&mut self) {
        self.order.iter().for_each(|&block| self.nodes[block].size = 1);
        for &block in self.order.iter().rev() {
            if let Node { dominator: Some(parent), size, .. } = self.nodes[block] {
                self.nodes[parent].size += size;
                // For now, how far its numbers start from the end of its parent's.
                self.nodes[block].first = self.nodes[parent].size - 1;
            }
        }
        for &block in &self.order {
            if let Node { dominator: Some(parent), first: from_end, .. } = self.nodes[block] {
                self.nodes[block].first = self.nodes[parent].first + self.nodes[parent].size - from_end;
            }
        }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].position > 0
    }

    /// Grows along [`Self::order`].
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].position
    }

    /// Each reachable predecessor once, in order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.nodes[block].predecessors;
        &self.predecessors[start as usize..end as usize]
    }

    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator
    }

    /// `block`, and then those that dominate it, nearest first.
    pub fn dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&each| self.immediate_dominator(each))
    }

    /// A block dominates itself.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        b.position > 0 && (a.first..a.first + a.size).contains(&b.first)
    }

    /// The blocks in an order where those that a block dominates directly follow it.
    pub fn tree_order(&self) -> Vec<Block> {
        let mut blocks = self.order.clone();
        self.order.iter().for_each(|&block| blocks[self.nodes[block].first as usize] = block);
        blocks
    }

    pub fn has_cycles(&self) -> bool {
        self.order.iter().any(|&block| self.is_reentered(block))
    }

    /// Whether an edge leads back to `block` from itself or from later in the order.
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&last| self.position(last) >= self.position(block))
    }
}

fn successors(function: &Function, block: Block) -> impl DoubleEndedIterator<Item = Block> {
    function.blocks[block].terminator.edges.iter().map(|edge| edge.to)
}

pub(crate) fn reverse_postorder(function: &Function) -> Vec<Block> {
    order_from(function.entry(), |block| successors(function, block))
}

fn order_from<I: DoubleEndedIterator<Item = Block>>(entry: Block, successors: impl Fn(Block) -> I) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::with_capacity(32), EntitySet::with_capacity(128));
    let mut stack = Vec::with_capacity(24);
    stack.push((entry, successors(entry)));
    while let Some((block, pending)) = stack.last_mut() {
        match pending.next_back() {
            Some(next) if seen.insert(next) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The natural loops, each named by its header.
pub struct Loops {
    /// A loop comes before those around it.
    pub headers: Vec<Block>,
    innermost: SecondaryMap<Block, Option<Block>>,
    parent: SecondaryMap<Block, Option<Block>>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops = Self { headers: Vec::new(), innermost: SecondaryMap::new(), parent: SecondaryMap::new() };
        for &header in cfg.order.iter().rev().filter(|&&block| cfg.is_reentered(block)) {
            let mut pending: Vec<Block> =
                cfg.predecessors(header).iter().copied().filter(|&latch| cfg.dominates(header, latch)).collect();
            if pending.is_empty() {
                continue;
            }
            loops.headers.push(header);
            loops.innermost[header] = Some(header);
            while let Some(block) = pending.pop() {
                match loops.around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        loops.parent[inner] = Some(header);
                        pending.extend(cfg.predecessors(inner));
                    }
                    None => {
                        loops.innermost[block] = Some(header);
                        pending.extend(cfg.predecessors(block));
                    }
                }
            }
        }
        loops
    }

    /// The loops that hold `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.parent[header])
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|other| other == header)
    }
}

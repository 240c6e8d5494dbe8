//! Orders the cells of an axis so that a route is a few runs of consecutive cells.

use petgraph::graph::{EdgeIndex, NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;

use crate::axis::HalfId;

/// Each edge has the index of its cell.
type Graph = UnGraph<(), ()>;

/// A cell, and the node from which it is to be stored.
type Directed = (EdgeIndex, NodeIndex);

/// Takes each cell's two nodes. Gives the cells in order, each as the half that travels it in the
/// direction in which it is to be stored, and where each link ends.
pub fn order_cells(node_count: usize, ends: impl ExactSizeIterator<Item = [u32; 2]>) -> (Vec<HalfId>, Vec<u32>) {
    let mut graph = Graph::with_capacity(node_count, ends.len());
    graph.extend_with_edges(ends.map(<(u32, u32)>::from));
    let twigs = Twigs::peel(&graph);
    let (mut order, link_ends) = trace_links(&graph, &twigs);
    twigs.append_outwards(&graph, &mut order);
    let half = |(cell, from): Directed| {
        let along = HalfId::along(cell.index() as u32);
        if graph.raw_edges()[cell.index()].source() == from { along } else { along.twin() }
    };
    (order.into_iter().map(half).collect(), link_ends)
}

/// The dead ends: every cell that is on no cycle and on no way between cycles.
struct Twigs {
    is_twig: Vec<bool>,
    /// For each node, how many cells of the core meet there.
    core_degree: Vec<u32>,
    /// For each node, how many nodes lie beyond it on its twig, itself included; 0 off the twigs.
    weight: Vec<u32>,
}

impl Twigs {
    fn peel(graph: &Graph) -> Self {
        let mut core_degree = vec![0_u32; graph.node_count()];
        for edge in graph.raw_edges() {
            core_degree[edge.source().index()] += 1;
            core_degree[edge.target().index()] += u32::from(edge.source() != edge.target());
        }
        let mut is_twig = vec![false; graph.edge_count()];
        let (mut beyond, mut weight) = (vec![0; graph.node_count()], vec![0; graph.node_count()]);
        for mut tip in graph.node_indices() {
            while core_degree[tip.index()] == 1
                && let Some(edge) = graph.edges(tip).find(|edge| !is_twig[edge.id().index()])
            {
                is_twig[edge.id().index()] = true;
                weight[tip.index()] = beyond[tip.index()] + 1;
                beyond[edge.target().index()] += weight[tip.index()];
                core_degree[tip.index()] = 0;
                core_degree[edge.target().index()] -= 1;
                tip = edge.target();
            }
        }
        Self { is_twig, core_degree, weight }
    }

    /// Depth first and heaviest branch first, so that the way from any tip changes runs seldom.
    fn append_outwards(&self, graph: &Graph, order: &mut Vec<Directed>) {
        let mut pending: Vec<Directed> = Vec::new();
        let push_branches = |pending: &mut Vec<Directed>, node: NodeIndex, entered_by: Option<EdgeIndex>| {
            let first = pending.len();
            let branches =
                graph.edges(node).filter(|edge| self.is_twig[edge.id().index()] && Some(edge.id()) != entered_by);
            pending.extend(branches.map(|edge| (edge.id(), edge.target())));
            pending[first..].sort_by_key(|&(_, tip)| self.weight[tip.index()]);
        };
        for base in graph.node_indices().filter(|node| self.weight[node.index()] == 0) {
            push_branches(&mut pending, base, None);
            while let Some((cell, tip)) = pending.pop() {
                order.push((cell, tip));
                push_branches(&mut pending, tip, Some(cell));
            }
        }
    }
}

/// The cells of the core, chain by chain, and where each chain ends.
fn trace_links(graph: &Graph, twigs: &Twigs) -> (Vec<Directed>, Vec<u32>) {
    let mut taken = twigs.is_twig.clone();
    let (mut order, mut link_ends) = (Vec::with_capacity(graph.edge_count()), Vec::new());
    let is_fork = |node: &NodeIndex| twigs.core_degree[node.index()] > 2;
    // What is left after the forks are rings that have none.
    for start in graph
        .node_indices()
        .filter(is_fork)
        .chain(graph.node_indices().filter(|node| twigs.core_degree[node.index()] == 2))
    {
        let mut node = start;
        while let Some(edge) = graph.edges(node).find(|edge| !taken[edge.id().index()]) {
            taken[edge.id().index()] = true;
            order.push((edge.id(), node));
            node = edge.target();
            if node == start || is_fork(&node) {
                link_ends.push(order.len() as u32);
                node = start;
            }
        }
    }
    (order, link_ends)
}

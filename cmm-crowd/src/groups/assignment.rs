//! Who gets which slot of a formation.

use glam::Vec2;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use serde::{Deserialize, Serialize};

/// How members get their slots. The cost of a slot is its squared distance, and far more if it is
/// for another role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Assignment {
    /// Each member in turn takes its cheapest free slot.
    Greedy,
    /// The same, starting with the member whose slots cost most.
    ByCost,
    /// Members and slots are sorted alike: by role, from front to back, and from left to right.
    Spatial,
    /// The least total cost.
    #[default]
    Optimal,
}

/// Where a member or a slot is, and its role.
pub type Post = (Vec2, u32);

/// In square centimetres.
pub fn cost(member: Post, slot: Post) -> i64 {
    const WRONG_ROLE: i64 = 1 << 46;
    ((member.0.distance_squared(slot.0) * 1e4) as i64).min(WRONG_ROLE >> 9) + WRONG_ROLE * i64::from(member.1 != slot.1)
}

impl Assignment {
    /// The slot of each member. There are as many of one as of the other.
    pub(crate) fn assign(self, members: &[Post], slots: &[Post]) -> Vec<usize> {
        let count = members.len();
        let (mut order, mut chosen) = (Vec::from_iter(0..count), vec![0; count]);
        match self {
            Self::Optimal => {
                let costs = Matrix::from_fn(count, count, |(member, slot)| cost(members[member], slots[slot]));
                return kuhn_munkres_min(&costs).1;
            }
            Self::Spatial => {
                let mut slot_order = order.clone();
                let row_of = |post: Post| (post.1, (-post.0.x * 10.0).round() as i32);
                let leftmost = |a: Post, b: Post| b.0.y.total_cmp(&a.0.y);
                slot_order.sort_by(|&a, &b| row_of(slots[a]).cmp(&row_of(slots[b])).then(leftmost(slots[a], slots[b])));
                order.sort_by(|&a, &b| members[a].1.cmp(&members[b].1).then(members[b].0.x.total_cmp(&members[a].0.x)));
                let mut rest = &mut order[..];
                for row in slot_order.chunk_by(|&a, &b| row_of(slots[a]) == row_of(slots[b])) {
                    let (own, later) = rest.split_at_mut(row.len());
                    own.sort_by(|&a, &b| leftmost(members[a], members[b]));
                    own.iter().zip(row).for_each(|(&member, &slot)| chosen[member] = slot);
                    rest = later;
                }
                return chosen;
            }
            Self::ByCost => {
                order.sort_by_cached_key(|&member| -slots.iter().map(|&slot| cost(members[member], slot)).sum::<i64>())
            }
            Self::Greedy => {}
        }
        let mut free = Vec::from_iter(0..count);
        for member in order {
            let cheapest = (0..free.len()).min_by_key(|&index| cost(members[member], slots[free[index]]));
            chosen[member] = free.remove(cheapest.unwrap_or(0));
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    fn least_by_brute_force(members: &[Post], slots: &[Post]) -> i64 {
        let Some((&first, others)) = members.split_first() else { return 0 };
        let totals = (0..slots.len()).map(|index| {
            cost(first, slots[index]) + least_by_brute_force(others, &[&slots[..index], &slots[index + 1..]].concat())
        });
        totals.min().unwrap()
    }

    #[test]
    fn the_optimal_assignment_equals_brute_force_and_beats_the_others() {
        let (random, mut excess) = (&mut Pcg64Mcg::seed_from_u64(1), [0; 4]);
        for case in 0..210 {
            let (count, roles) = (1 + case % 7, 1 + u32::from(case % 3 == 0));
            let mut post = |_| (Vec2::new(random.random(), random.random()) * 10.0, random.random_range(0..roles));
            let [members, slots] = [(); 2].map(|()| Vec::from_iter((0..count).map(&mut post)));
            let least = least_by_brute_force(&members, &slots);
            let methods = [Assignment::Optimal, Assignment::Greedy, Assignment::ByCost, Assignment::Spatial];
            for (method, excess) in methods.into_iter().zip(&mut excess) {
                let mut chosen = method.assign(&members, &slots);
                *excess +=
                    members.iter().zip(&chosen).map(|(&member, &slot)| cost(member, slots[slot])).sum::<i64>() - least;
                chosen.sort_unstable();
                assert!(chosen.into_iter().eq(0..count), "{method:?}");
            }
        }
        assert!(excess[0] == 0 && excess[1..].iter().all(|&excess| excess > 0), "{excess:?}");
    }

    #[test]
    fn a_spatial_sort_keeps_a_line_in_its_order() {
        let slots = [1.0, 0.0, -1.0].map(|y| (Vec2::new(0.0, y), 0));
        let members = [[3.0, -5.0], [-2.0, 9.0], [1.0, 4.0]].map(|at| (Vec2::from(at), 0));
        assert_eq!(Assignment::Spatial.assign(&members, &slots), [2, 0, 1]);
    }
}

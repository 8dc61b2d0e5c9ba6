//! The IR as the matcher sees it: values with classes, and which of them a rule may swallow.

use crate::machine::{ClassId, Machine};
use oribi_ir::{Elem, Func, Op, Signature, Type, Value};

const NO_CLASS: ClassId = ClassId::MAX;

#[derive(Clone, Copy)]
struct Node {
    /// The value itself, or what it is a free bitcast of.
    origin: Value,
    /// The latest marker before it.
    block_start: Value,
    /// The latest marker or effect before it.
    last_barrier: Value,
    class: ClassId,
    uses: u8,
}

pub struct Graph<'a> {
    pub func: &'a Func,
    nodes: Vec<Node>,
    /// By element, and by the logarithm of the lane count.
    classes: [[ClassId; 8]; Elem::Void as usize + 1],
}

impl<'a> Graph<'a> {
    pub fn new(func: &'a Func, machine: &Machine) -> Self {
        let mut classes = [[NO_CLASS; 8]; _];
        for (id, class) in machine.classes.iter().enumerate().rev() {
            for ty in class.types {
                classes[ty.elem as usize][ty.lanes.trailing_zeros() as usize % 8] = id as ClassId;
            }
        }
        let mut graph = Graph { func, nodes: Vec::with_capacity(func.insts.len()), classes };
        let (mut block_start, mut last_barrier) = (Value(0), Value(0));
        for (here, inst) in func.iter() {
            let class = graph.class_of(inst.ty);
            let is_free = inst.op == Op::Bitcast && graph.class(inst.args[0]) == class;
            let origin = if is_free { graph.origin(inst.args[0]) } else { here };
            graph.nodes.push(Node { origin, block_start, last_barrier, class, uses: 0 });
            for &operand in if is_free { &[] } else { inst.operands() } {
                let operand = graph.origin(operand).index();
                graph.nodes[operand].uses = graph.nodes[operand].uses.saturating_add(1);
            }
            if inst.op.is_marker() {
                (block_start, last_barrier) = (here, here);
            } else if inst.op.has_effect() {
                last_barrier = here;
            }
        }
        graph
    }

    #[inline]
    pub fn class_of(&self, ty: Type) -> ClassId {
        self.classes[ty.elem as usize][ty.lanes.trailing_zeros() as usize % 8]
    }

    #[inline]
    pub fn class(&self, value: Value) -> ClassId {
        self.nodes[value.index()].class
    }

    #[inline]
    pub fn origin(&self, value: Value) -> Value {
        self.nodes[value.index()].origin
    }

    /// Whether `value` may be computed as part of the instruction for `root`: it must come out the
    /// same there, and must not be paid for twice or moved into a loop.
    #[inline]
    pub fn may_fold(&self, value: Value, root: Value) -> bool {
        let (node, at_root) = (&self.nodes[value.index()], &self.nodes[root.index()]);
        match self.func[value].op {
            Op::FNeg | Op::Not | Op::Any => true,
            op if matches!(op.signature(), Signature::FloatTest | Signature::IntTest)
                && self.func[root].op.is_marker()
                && self.func[value].ty.lanes == 1 =>
            {
                true
            }
            op if op.is_pure() => node.uses == 1 && value > at_root.block_start,
            _ => node.uses == 1 && value > at_root.last_barrier,
        }
    }
}

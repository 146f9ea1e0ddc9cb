//! The functions of CUDA's own header that passes call.

/// The functions of CUDA's own header that the lock-step pass calls. `__cuda_lockstep.h` describes them.
#[derive(Clone, Copy)]
pub enum Support {
    Exchange,
    Shuffle,
    Count,
    Vote,
    ClearCounters,
    ClearMissingLanes,
    Meet,
    ActiveMask,
    Rank,
}

impl Support {
    pub const ALL: [Self; 9] = [
        Self::Exchange,
        Self::Shuffle,
        Self::Count,
        Self::Vote,
        Self::ClearCounters,
        Self::ClearMissingLanes,
        Self::Meet,
        Self::ActiveMask,
        Self::Rank,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exchange => "__exchange_among_all",
            Self::Shuffle => "__shuffle_among_all",
            Self::Count => "__count_among_all",
            Self::Vote => "__any_among_all",
            Self::ClearCounters => "__clear_counters",
            Self::ClearMissingLanes => "__clear_missing_lanes",
            Self::Meet => "__meet",
            Self::ActiveMask => "__activemask",
            Self::Rank => "__thread_rank",
        }
    }
}

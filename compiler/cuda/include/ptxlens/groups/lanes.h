// Groups of any lanes of one warp. A rank counts only the lanes that are in the group.

// Sends any trivially copyable value through `exchange`, a word at a time.
template <class _Tp, class _Fn> __PL_DEVICE _Tp __by_words(_Tp value, _Fn exchange) {
  if constexpr (sizeof(_Tp) == 4) {
    return __builtin_bit_cast(_Tp, exchange(__builtin_bit_cast(unsigned, value)));
  } else {
    unsigned words[(sizeof(_Tp) + 3) / 4] = {};
    memcpy(words, &value, sizeof(_Tp));
#pragma unroll
    for (unsigned &word : words) word = exchange(word);
    memcpy(&value, words, sizeof(_Tp));
    return value;
  }
}

__PL_DEVICE unsigned __own_lane() { return __builtin_ptx_sreg("laneid"); }

class coalesced_group : public thread_group {
 public:
  __PL_DEVICE explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(__of_lanes, mask, meta_rank, meta_size) {}
  __PL_DEVICE void sync() const { __syncwarp(__mask); }
  __PL_DEVICE unsigned num_threads() const { return __popc(__mask); }
  __PL_DEVICE unsigned size() const { return num_threads(); }
  __PL_DEVICE unsigned thread_rank() const { return __popc(__mask & __builtin_ptx_sreg("lanemask_lt")); }
  __PL_DEVICE unsigned meta_group_rank() const { return __meta_rank; }
  __PL_DEVICE unsigned meta_group_size() const { return __meta_size; }

  // With no such rank, the thread keeps its own value.
  template <class _Tp> __PL_DEVICE _Tp __from_rank(_Tp value, unsigned rank) const {
    const unsigned lane = rank >= size() ? __own_lane() : __mask == ~0u ? rank : __fns(__mask, 0, rank + 1);
    return __by_words(value, [&](unsigned word) { return __shfl_sync(__mask, word, lane); });
  }
  template <class _Tp> __PL_DEVICE _Tp shfl(_Tp value, int rank) const { return __from_rank(value, rank); }
  template <class _Tp> __PL_DEVICE _Tp shfl_up(_Tp value, int by) const { return __from_rank(value, thread_rank() - by); }
  template <class _Tp> __PL_DEVICE _Tp shfl_down(_Tp value, unsigned by) const { return __from_rank(value, thread_rank() + by); }

  // From a bit for each lane to a bit for each rank.
  __PL_DEVICE unsigned __ranks(unsigned lanes) const {
    if (__mask == ~0u) return lanes;
    unsigned ranks = 0;
    for (unsigned rest = __mask, bit = 1; rest; rest &= rest - 1, bit <<= 1) ranks |= lanes & rest & -rest ? bit : 0;
    return ranks;
  }
  __PL_DEVICE int any(int predicate) const { return __any_sync(__mask, predicate); }
  __PL_DEVICE int all(int predicate) const { return __all_sync(__mask, predicate); }
  __PL_DEVICE unsigned ballot(int predicate) const { return __ranks(__ballot_sync(__mask, predicate)); }
  template <class _Tp> __PL_DEVICE unsigned match_any(_Tp value) const { return __ranks(__match_any_sync(__mask, value)); }
  template <class _Tp> __PL_DEVICE unsigned match_all(_Tp value, int &agreed) const {
    return __ranks(__match_all_sync(__mask, value, &agreed));
  }
};
__PL_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

__PL_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  const unsigned index = parent.thread_rank() / size;
  unsigned mask = 0, rank = 0;
  for (unsigned rest = parent.__mask; rest; rest &= rest - 1, ++rank) mask |= rank / size == index ? rest & -rest : 0;
  return coalesced_group(mask, index, (parent.size() + size - 1) / size);
}
__PL_DEVICE unsigned __tile_mask(unsigned size) { return ~0u >> (32 - size) << (__own_lane() & -size); }
__PL_DEVICE thread_group tiled_partition(const thread_block &, unsigned size) {
  if (size - 1 >= 32 || size & (size - 1)) __trap();
  // The block's last tile may be cut short.
  const unsigned in_warp = min(__block_size() - (__block_rank() & -32u), 32u);
  return coalesced_group(__tile_mask(size) & ~0u >> (32 - in_warp), __block_rank() / size, (__block_size() + size - 1) / size);
}
__PL_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size) {
  if (parent.__kind == thread_group::__of_lanes) return tiled_partition(coalesced_group(parent.__mask), size);
  return tiled_partition(thread_block(), size);
}

template <class _Group, class _Label> __PL_DEVICE coalesced_group labeled_partition(const _Group &parent, _Label label) {
  const coalesced_group whole = parent;
  typedef ::std::conditional_t<sizeof(_Label) <= 4, unsigned, unsigned long long> _Bits;
  const unsigned mask = __match_any_sync(whole.__mask, (_Bits)label), leader = __ffs(mask) - 1;
  const unsigned leaders = __ballot_sync(whole.__mask, leader == __own_lane());
  return coalesced_group(mask, __popc(leaders & ((1u << leader) - 1)), __popc(leaders));
}
template <class _Group> __PL_DEVICE coalesced_group binary_partition(const _Group &parent, bool predicate) {
  const coalesced_group whole = parent;
  const unsigned chosen = __ballot_sync(whole.__mask, predicate);
  if (chosen == 0 || chosen == whole.__mask) return coalesced_group(whole.__mask);
  return coalesced_group(predicate ? chosen : whole.__mask & ~chosen, predicate, 2);
}

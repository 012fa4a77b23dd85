// Tiles: runs of a block's threads whose size, a power of two, is known at compile time.

template <unsigned _Size, bool = (_Size > 32)> class __tile;

template <unsigned _Size> class __tile<_Size, false> {
 public:
  static __PL_DEVICE unsigned __mask() { return _Size == 32 ? ~0u : __tile_mask(_Size); }
  static __PL_DEVICE unsigned __ranks(unsigned lanes) { return _Size == 32 ? lanes : (lanes & __mask()) >> (__own_lane() & -_Size); }
  static __PL_DEVICE void __prepare() {}
  static __PL_DEVICE void sync() { __syncwarp(__mask()); }
#define __PL_TILE_SHUFFLE(name, shuffle, Distance) \
  template <class _Tp> __PL_DEVICE _Tp name(_Tp value, Distance distance) const { \
    return __by_words(value, [&](unsigned word) { return shuffle(__mask(), word, distance, _Size); }); \
  }
  __PL_TILE_SHUFFLE(shfl, __shfl_sync, int)
  __PL_TILE_SHUFFLE(shfl_up, __shfl_up_sync, unsigned)
  __PL_TILE_SHUFFLE(shfl_down, __shfl_down_sync, unsigned)
  __PL_TILE_SHUFFLE(shfl_xor, __shfl_xor_sync, unsigned)
  __PL_DEVICE int any(int predicate) const { return __any_sync(__mask(), predicate); }
  __PL_DEVICE int all(int predicate) const { return __all_sync(__mask(), predicate); }
  __PL_DEVICE unsigned ballot(int predicate) const { return __ranks(__ballot_sync(__mask(), predicate)); }
  template <class _Tp> __PL_DEVICE unsigned match_any(_Tp value) const { return __ranks(__match_any_sync(__mask(), value)); }
  template <class _Tp> __PL_DEVICE unsigned match_all(_Tp value, int &agreed) const {
    return __ranks(__match_all_sync(__mask(), value, &agreed));
  }
};

// Several warps meet in shared memory, since a block has too few hardware barriers to give one to each tile.
template <unsigned _Size> class __tile<_Size, true> {
  static __PL_DEVICE unsigned *__barrier() {
    __shared__ unsigned barriers[1024 / _Size];
    return barriers + __block_rank() / _Size;
  }

 public:
  static constexpr unsigned __warps = _Size / 32;
  static __PL_DEVICE void __prepare() {
    if (__block_rank() % _Size == 0) *__barrier() = 0;
  }
  static __PL_DEVICE void sync() {
    __syncwarp();
    if (__own_lane() == 0) {
      __threadfence_block();
      __await_flip(__barrier(), atomicAdd(__barrier(), __arrival(__block_rank() % _Size == 0, __warps)));
      __threadfence_block();
    }
    __syncwarp();
  }
  // One lane of each warp that has one offers a value, and every thread gets that of the tile's warp `source`.
  template <class _Tp> static __PL_DEVICE _Tp __across_warps(_Tp value, bool offers, unsigned source) {
    __shared__ unsigned offered[32];
    return __by_words(value, [&](unsigned word) {
      if (offers) offered[__block_rank() / 32] = word;
      sync();
      word = offered[__block_rank() / _Size * __warps + source];
      sync();
      return word;
    });
  }
  template <class _Tp> __PL_DEVICE _Tp shfl(_Tp value, unsigned rank) const {
    return __across_warps(value, __block_rank() % _Size == rank % _Size, rank % _Size / 32);
  }
  __PL_DEVICE int any(int predicate) const {
    return __any_sync(~0u, __across_warps(__any_sync(~0u, predicate), __own_lane() == 0, __own_lane() % __warps));
  }
  __PL_DEVICE int all(int predicate) const { return !any(!predicate); }
};

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size> class thread_block_tile<_Size, void> : public __tile<_Size> {
  static_assert(_Size > 0 && _Size <= 512 && (_Size & (_Size - 1)) == 0, "a tile's size is a power of two up to 512");
  unsigned __meta_rank, __meta_size;

 public:
  __PL_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size) : __meta_rank(meta_rank), __meta_size(meta_size) {}
  static __PL_CONSTEXPR unsigned num_threads() { return _Size; }
  static __PL_CONSTEXPR unsigned size() { return _Size; }
  static __PL_DEVICE unsigned thread_rank() { return __block_rank() % _Size; }
  __PL_DEVICE unsigned meta_group_rank() const { return __meta_rank; }
  __PL_DEVICE unsigned meta_group_size() const { return __meta_size; }
  __PL_DEVICE operator coalesced_group() const { return coalesced_group(this->__mask(), __meta_rank, __meta_size); }
};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size, void> {
 public:
  __PL_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size) : thread_block_tile<_Size, void>(meta_rank, meta_size) {}
};

template <unsigned _Size, class _Parent> __PL_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
  if constexpr (_Size > 32) {
    // An earlier tile of this size may still be at its barrier.
    parent.sync();
    __tile<_Size>::__prepare();
    parent.sync();
  }
  return {(unsigned)(parent.thread_rank() / _Size), (unsigned)((parent.num_threads() + _Size - 1) / _Size)};
}
__PL_DEVICE thread_block_tile<1> this_thread() { return {__block_rank(), __block_size()}; }

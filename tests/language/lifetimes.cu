// The order of constructors and destructors, written as digits into a log.
#include "case.cuh"

struct Log {
  unsigned long long digest = 0;
  __device__ void add(int event) { digest = digest * 131 + event; }
};

struct Tracer {
  Log *log;
  int id;
  __device__ Tracer(Log &log, int id) : log(&log), id(id) { log.add(id); }
  __device__ Tracer(const Tracer &other) : log(other.log), id(other.id + 10) { log->add(50); }
  __device__ Tracer(Tracer &&other) : log(other.log), id(other.id + 20) { log->add(60), other.id = 0; }
  __device__ Tracer &operator=(const Tracer &other) { log->add(70), id = other.id; return *this; }
  __device__ Tracer &operator=(Tracer &&other) { log->add(80), id = other.id; return *this; }
  __device__ ~Tracer() { log->add(100 + id); }
};

__device__ int leave_early(Log &log, int way) {
  Tracer outer(log, 1);
  for (int i = 0; i < 3; ++i) {
    Tracer inner(log, 2 + i);
    if (way == 0) continue;
    if (way == 1) break;
    if (way == 2) return inner.id;
    if (way == 3) goto end;
    Tracer last(log, 9);
  }
  log.add(7);
end:
  return outer.id;
}

CASE(scopes) {
  Log log;
  OUT(leave_early(log, BITS(0) % 5)), OUT(log.digest);
}

__device__ Tracer make(Log &log, int id) { return Tracer(log, id); }
__device__ int by_reference(const Tracer &tracer) { return tracer.log->add(33), tracer.id; }
__device__ int by_value(Tracer tracer) { return tracer.id; }

CASE(temporaries) {
  Log log;
  int id = by_reference(make(log, 1)) + 1;
  OUT(id), OUT(log.digest);
  {
    const Tracer &extended = make(log, 2);
    Tracer elided = make(log, 3);
    log.add(extended.id);
  }
  OUT(log.digest);
  bool both = IN(0) > 0 && make(log, 4).id > 0;
  id = IN(1) > 0 ? make(log, 5).id : 0;
  OUT(both + id), OUT(log.digest);
}

CASE(copies_and_moves) {
  Log log;
  {
    Tracer a(log, 1), b = a, c = static_cast<Tracer &&>(a);
    a = b;
    b = make(log, 2);
    int copied = by_value(c);
    int direct = by_value(make(log, 3));
    OUT(a.id), OUT(b.id), OUT(c.id), OUT(copied), OUT(direct);
  }
  OUT(log.digest);
}

struct Whole : Tracer {
  Tracer first, second;
  __device__ Whole(Log &log) : second(log, 3), first(log, 2), Tracer(log, 1) { log.add(4); }
  __device__ ~Whole() { log->add(5); }
};
struct Implicit { Tracer parts[2]; int plain; };

CASE(members_and_bases) {
  Log log;
  {
    Whole whole(log), copy = whole;
    OUT(copy.second.id);
  }
  OUT(log.digest);
  {
    Implicit a{{{log, 1}, {log, 2}}, IN(0)};
    Implicit b = a, c = static_cast<Implicit &&>(a);
    b = c;
    OUT(b.parts[1].id + b.plain);
  }
  OUT(log.digest);
}

struct KnowsItself {
  const KnowsItself *self;
  __device__ KnowsItself() : self(this) {}
  __device__ KnowsItself(const KnowsItself &) : self(this) {}
};
__device__ __noinline__ KnowsItself build() { return KnowsItself(); }
__device__ __noinline__ bool is_in_place(KnowsItself value) { return value.self == &value; }

CASE(objects_keep_their_address) {
  KnowsItself built = build(), several[3];
  OUT(built.self == &built), OUT(is_in_place(built)), OUT(several[BITS(0) % 3].self - several);
}

CASE(placement_new) {
  Log log;
  alignas(Tracer) unsigned char storage[sizeof(Tracer)];
  Tracer *tracer = new (storage) Tracer(log, IN(0));
  OUT(tracer->id);
  tracer->~Tracer();
  OUT(log.digest);
}

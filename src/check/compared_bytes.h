// Finds that the host has changed bytes which cannot be protected, by comparing their hashes.
//
// Tasks may write those bytes too. So bytes are compared for the last time just before a task
// writes them, and bytes that a running task writes are not watched at all.
//
// Use it under checks_mutex().
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "base/range_set.h"
#include "runtime/submission.h"

namespace foothill::check {

class ComparedBytes {
 public:
  // One copy's bytes. It must not move or end until it has been closed or dropped.
  struct Watch {
    std::vector<AddressRange> pieces;
    bool has_changed = false;
  };

  void add(Watch& watch, const Allocation& home, ByteRange bytes);
  // Compares for the last time, and returns whether any of the bytes have changed.
  bool close(Watch& watch);
  // The same with no verdict.
  void drop(Watch& watch);

  // It needs no lock. Other tasks need not be announced.
  static bool may_write_host_memory(const Submission& task);
  void note_start(const Submission& task);
  void note_finish(const Submission& task);
  // The memory must not be read after this.
  void note_free(const Allocation& freed);
  // In a forked child, which has none of the threads that were running tasks.
  void forget_running_tasks() { writes_.clear(); }

 private:
  // The first part is the size in bits, which bounds how far back a search must look.
  using Place = std::tuple<int, uintptr_t, Watch*>;
  struct Piece {
    uintptr_t end;
    size_t hash;
    bool is_registered;
  };
  using Pieces = std::map<Place, Piece>;

  struct Write {
    const Submission* task;
    AddressRange bytes;
    bool is_of_kernel;  // It may reach any mapped memory, through a pointer that is no operand.
  };

  static Place place_of(AddressRange bytes, Watch& watch);
  Pieces::iterator close(Pieces::iterator piece);
  void close_all_in(AddressRange bytes);

  Pieces pieces_;
  AddressRange around_mapped_;  // It holds all pieces of memory that is mapped for the devices.
  std::vector<Write> writes_;   // Of the tasks that are running.
};

}  // namespace foothill::check

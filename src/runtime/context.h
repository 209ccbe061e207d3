// Devices, their contexts, and which context each thread is in.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "acl/acl_rt.h"
#include "base/export.h"
#include "base/function_ref.h"
#include "runtime/handle_table.h"
#include "runtime/options.h"
#include "runtime/stream.h"
#include "runtime/stream_list.h"

namespace foothill {

struct Context {
  std::shared_ptr<Stream> new_stream(bool as_default);

  int device = 0;
  bool is_default = false;
  aclrtContext handle = nullptr;
  std::shared_ptr<Stream> default_stream;
  StreamList streams;
  Options options;
};

void require_device(int64_t device);

// Only checking mode asks: all memory can be reached.
void set_peer_access(int device, int peer, bool enabled);
bool can_reach(int device, int peer);

// Both make the context current on this thread.
void enter_default_context(int device);
aclrtContext create_context(int device);
// Whether any thread has entered it.
bool has_default_context(int device);

void enter_context(aclrtContext handle);
// Finishes its work. Streams and memory that were made in it stay valid.
void destroy_context(aclrtContext handle);

// The device of threads that have chosen none.
FOOTHILL_API void set_default_device(std::optional<int> device);

// Fails if the thread has none.
std::shared_ptr<Context> current_context();
// The context that the thread has entered, if any, and its device.
std::shared_ptr<Context> entered_context();
std::optional<int> current_device();
bool is_live_context(const void* handle);

Options& process_options();
// That of the context if it is set, or else that of the process, or else 0.
int64_t option_in_force(const Context* context, aclSysParamOpt option);

// ACL_OPT_DETERMINISTIC of the current context, or else of the process.
FOOTHILL_API bool determinism_requested();

HandleTable<Stream>& stream_handles();

// A null handle is the current context's default stream.
FOOTHILL_API std::shared_ptr<Stream> stream_of(aclrtStream handle);

// Waits for every chosen stream, and then fails if any of them did.
FOOTHILL_API void synchronize_streams(FunctionRef<bool(const Stream&)> chosen,
                                      Deadline deadline = {});

}  // namespace foothill

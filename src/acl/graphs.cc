// Capturing, replaying and listing graphs.
#include <cstdio>

#include "acl/acl_mdl.h"
#include "base/boundary.h"
#include "check/output_file.h"
#include "runtime/capture.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

aclmdlRICaptureMode checked(aclmdlRICaptureMode mode) {
  if (mode < ACL_MODEL_RI_CAPTURE_MODE_GLOBAL || mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
    refuse("mode is {}, which is no aclmdlRICaptureMode", static_cast<int>(mode));
  }
  return mode;
}

Graph::Nodes nodes_of(aclmdlRI handle) {
  const std::shared_ptr<Graph> graph = graph_handles().get(handle, "modelRI");
  const std::lock_guard lock(captures_mutex());
  return graph->nodes();
}

std::string json_of(const Task& task) {
  std::vector<std::string> operands;
  for (const Operand& operand : task.plan().operands) {
    operands.push_back(text(R"({{"name": {}, "dtype": "{}", "shape": {}, "address": "{}"}})",
                            check::json_string(operand.name), name_of(operand.dtype),
                            list_text(operand.shape()), task.address(operand.slot)));
  }
  return text(R"({{"name": {}, "operands": [{}]}})", check::json_string(task.plan().name),
              join(operands));
}

}  // namespace

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  return runtime_call(__func__, [&] { begin_capture(*stream_of(stream), checked(mode)); });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return runtime_call(__func__, [&] {
    require_not_null(modelRI, "modelRI");
    *modelRI = end_capture(*stream_of(stream));
  });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status,
                                aclmdlRI* modelRI) {
  return runtime_call(__func__, [&] {
    const CaptureState state = capture_state(*stream_of(stream));
    output(status, "status") = state.status;
    if (modelRI != nullptr) *modelRI = state.graph;
  });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  return runtime_call(__func__,
                      [&] { *mode = exchange_capture_mode(checked(output(mode, "mode"))); });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return runtime_call(
      __func__, [&] { graph_handles().get(modelRI, "modelRI")->launch_on(*stream_of(stream)); });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return runtime_call(__func__, [&] { destroy_graph(modelRI); });
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
  return runtime_call(__func__, [&] { begin_task_group(*stream_of(stream)); });
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* handle) {
  return runtime_call(__func__, [&] {
    require_not_null(handle, "handle");
    *handle = end_task_group(*stream_of(stream));
  });
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle) {
  return runtime_call(__func__, [&] { begin_task_update(*stream_of(stream), handle); });
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
  return runtime_call(__func__, [&] { end_task_update(*stream_of(stream)); });
}

aclError aclmdlRIDebugPrint(aclmdlRI modelRI) {
  return runtime_call(__func__, [&] {
    for (const auto& node : nodes_of(modelRI)) std::puts(json_of(node->task).c_str());
  });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t flags) {
  return runtime_call(__func__, [&] {
    require_not_null(path, "path");
    if (flags != 0) refuse("flags is {}, but must be 0", flags);
    std::string tasks;
    for (const auto& node : nodes_of(modelRI))
      tasks += (tasks.empty() ? "\n  " : ",\n  ") + json_of(node->task);
    if (!check::write_output(output_path(path), "[" + tasks + "\n]\n")) {
      check::refuse_unwritable("path", path);
    }
  });
}

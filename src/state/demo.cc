#include "state/demo.h"

#include <fmt/core.h>

#include <string_view>

namespace xpuview::state {
namespace {

constexpr Time kMinute = 60;
constexpr Time kHour = 60 * kMinute;
constexpr Time kDay = 24 * kHour;

// Labels, annotations and resources are the insides of YAML flow mappings.
struct DemoNode {
  std::string_view name;
  std::string_view labels;
  std::string_view capacity;
  std::string_view allocatable;  // When it differs.
  std::string_view annotations;
  bool ready = true;
  bool cordoned = false;
};

enum class Stage { kRunning, kWaiting, kPulling, kCrashing, kCompleted };

struct DemoPod {
  std::string_view team;
  std::string_view name;
  std::string_view node;
  std::string_view limits;
  Time age = 0;
  Stage stage = Stage::kRunning;
  std::string_view annotations;
  std::string_view labels;
  std::string_view spec;
  // Its owner, which is named like the pod without its number.
  std::string_view owner = "apiVersion: batch/v1, kind: Job";
};

constexpr std::string_view kStatefulSet = "apiVersion: apps/v1, kind: StatefulSet";
constexpr std::string_view kPyTorchJob = "apiVersion: kubeflow.org/v1, kind: PyTorchJob";

class Writer {
 public:
  explicit Writer(Time now) : now_(now) {}

  void Add(const DemoNode& node) {
    const std::string_view host =
        node.capacity.empty() ? "cpu: 32, memory: 128Gi, ephemeral-storage: 480Gi, pods: 110"
                              : "cpu: 128, memory: 1Ti, ephemeral-storage: 3500Gi, pods: 110";
    text_ += fmt::format(
        "---\nkind: Node\n"
        "metadata: {{name: {}, creationTimestamp: '{}', labels: {{{}}}, annotations: {{{}}}}}\n"
        "spec: {{unschedulable: {}}}\n"
        "status:\n"
        "  capacity: {{{}, {}}}\n"
        "  allocatable: {{{}, {}}}\n"
        "  addresses: [{{type: InternalIP, address: 192.0.2.{}}}]\n"
        "  conditions: [{{type: Ready, status: '{}'{}}}]\n"
        "  nodeInfo: {{kubeletVersion: v1.34.3}}\n",
        node.name, Ago(212 * kDay - next_address_ * 7 * kDay), node.labels, node.annotations,
        node.cordoned, host, node.capacity, host,
        node.allocatable.empty() ? node.capacity : node.allocatable, next_address_,
        node.ready ? "True" : "Unknown",
        node.ready ? ""
                   : fmt::format(", reason: NodeStatusUnknown, lastTransitionTime: '{}'",
                                 Ago(38 * kMinute)));
    ++next_address_;
  }

  void Add(const DemoPod& pod) {
    const std::string_view job = pod.name.substr(0, pod.name.rfind('-'));
    const auto and_more = [](std::string_view more) {
      return more.empty() ? "" : ", " + std::string(more);
    };
    text_ += fmt::format(
        "---\nkind: Pod\n"
        "metadata: {{namespace: {0}, name: {1}, creationTimestamp: '{2}', labels: {{app: "
        "{3}{4}}},\n"
        "           annotations: {{{5}}}, ownerReferences: [{{{6}, name: {3}, controller: "
        "true}}]}}\n"
        "spec: {{nodeName: '{7}', containers: [{{name: main, resources: {{limits: "
        "{{{8}}}}}}}]{9}}}\n"
        "status: {{{10}}}\n"
        "---\n{{{6}, metadata: {{namespace: {0}, name: {3}}}}}\n",
        pod.team, pod.name, Ago(pod.age), job, and_more(pod.labels), pod.annotations, pod.owner,
        pod.node, pod.limits, and_more(pod.spec),
        StatusOf(pod.stage) +
            (pod.node.empty() ? "" : fmt::format(", startTime: '{}'", Ago(pod.age))));
  }

  // Without a pod, only its UID puts it on record.
  void AddQueuedJob(std::string_view team, std::string_view name, Time age, std::string_view spec) {
    text_ += fmt::format(
        "---\napiVersion: batch/v1\nkind: Job\n"
        "metadata: {{namespace: {0}, name: {1}, uid: demo-{0}-{1}, creationTimestamp: '{2}',\n"
        "           labels: {{kueue.x-k8s.io/queue-name: research}}}}\n"
        "spec:\n  suspend: true{3}\n",
        team, name, Ago(age), spec);
  }

  void AddEvent(std::string_view node, std::string_view type, std::string_view reason,
                std::string_view message, Time age) {
    text_ += fmt::format(
        "---\nkind: Event\nmetadata: {{namespace: default, name: {0}.{2}}}\n"
        "involvedObject: {{kind: Node, name: {0}}}\ntype: {1}\nreason: {2}\nmessage: '{3}'\n"
        "source: {{component: node-controller}}\nfirstTimestamp: '{4}'\n",
        node, type, reason, message, Ago(age));
  }

  void AddPodEvent(std::string_view team, std::string_view pod, std::string_view source,
                   std::string_view reason, std::string_view message, Time age) {
    text_ += fmt::format(
        "---\nkind: Event\nmetadata: {{namespace: {0}, name: {1}.{3}}}\n"
        "involvedObject: {{kind: Pod, name: {1}}}\nreason: {3}\nmessage: '{4}'\n"
        "source: {{component: {2}}}\nfirstTimestamp: '{5}'\n",
        team, pod, source, reason, message, Ago(age));
  }

  void AddText(std::string_view document) { text_ += fmt::format("---\n{}\n", document); }
  std::string Finish() && { return std::move(text_); }

 private:
  std::string Ago(Time age) const { return FormatTime(now_ - age); }

  std::string StatusOf(Stage stage) const {
    const auto with = [](std::string_view phase, std::string_view container) {
      return fmt::format("phase: {}, containerStatuses: [{{name: main, {}}}]", phase, container);
    };
    switch (stage) {
      case Stage::kRunning:
        return with("Running", "ready: true, state: {running: {}}");
      case Stage::kPulling:
        return with("Pending", "state: {waiting: {reason: ContainerCreating}}");
      case Stage::kCrashing:
        return with(
            "Running",
            fmt::format("restartCount: 41, state: {{waiting: {{reason: CrashLoopBackOff}}}}, "
                        "lastState: {{terminated: {{exitCode: 1, finishedAt: '{}'}}}}",
                        Ago(11 * kMinute)));
      case Stage::kCompleted:
        return with("Succeeded", "state: {terminated: {exitCode: 0, reason: Completed}}");
      case Stage::kWaiting:
        break;
    }
    return "phase: Pending";
  }

  Time now_;
  int next_address_ = 10;
  std::string text_;
};

void AddTraining(Writer& out) {
  const std::string_view h100 =
      "nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, nvidia.com/gpu.count: 8, pool: training";
  const std::string_view eight = "nvidia.com/gpu: 8";
  out.Add(DemoNode{"h100-1", h100, eight});
  out.Add(DemoNode{"h100-2", h100, eight});
  out.Add(DemoNode{"h100-3", h100, eight, "nvidia.com/gpu: 7"});
  out.Add(DemoNode{
      .name = "h100-4", .labels = h100, .capacity = eight, .ready = false, .cordoned = true});
  const std::string_view all_of_one = "cpu: 96, memory: 768Gi, nvidia.com/gpu: 8";
  const std::string_view two = "cpu: 24, memory: 192Gi, nvidia.com/gpu: 2";
  const std::string_view queue = "kueue.x-k8s.io/local-queue-name: research";
  const std::string_view selector = "nodeSelector: {pool: training}";
  out.Add(DemoPod{"language", "pretrain-0", "h100-1", all_of_one, 3 * kDay + 4 * kHour,
                  Stage::kRunning, "", queue, selector, kPyTorchJob});
  out.Add(DemoPod{"language", "pretrain-1", "", all_of_one, 47 * kMinute, Stage::kWaiting, "",
                  queue, selector, kPyTorchJob});
  out.AddQueuedJob("speech", "sweep", 9 * kMinute, R"(
  parallelism: 4
  template:
    spec:
      nodeSelector: {pool: training}
      containers: [{name: main, resources: {limits: {nvidia.com/gpu: 4}}}])");
  out.Add(DemoPod{"vision", "segmenter-0", "h100-2", two, 9 * kHour});
  out.Add(DemoPod{"vision", "segmenter-1", "h100-2", two, 9 * kHour, Stage::kCrashing});
  out.Add(DemoPod{"vision", "evaluate-7", "h100-2", two, 26 * kHour, Stage::kCompleted});
  out.Add(DemoPod{"speech", "finetune-0", "h100-3", two, 14 * kMinute, Stage::kPulling});
  out.AddPodEvent("language", "pretrain-1", "default-scheduler", "FailedScheduling",
                  "0/13 nodes are available: 1 node(s) were unschedulable, 5 Insufficient "
                  "nvidia.com/gpu, 7 node(s) didn''t match Pod''s node affinity/selector.",
                  2 * kMinute);
  out.AddPodEvent("speech", "finetune-0", "kubelet", "Pulling",
                  "Pulling image \"registry.example/speech/finetune:7\"", 13 * kMinute);
  out.AddEvent("h100-4", "Normal", "NodeNotReady", "Node h100-4 status is now: NodeNotReady",
               38 * kMinute);

  out.Add(DemoNode{"v100-1",
                   "aliyun.accelerator/nvidia_name: Tesla-V100-SXM2-32GB, "
                   "ack.node.gpu.schedule: topology, pool: training",
                   "aliyun.com/gpu: 4"});
  out.AddText(R"(kind: ConfigMap
metadata: {namespace: kube-system, name: v100-1, labels: {ack.node.gpu.schedule: topology, nodename: v100-1}}
data:
  devices: '{"0": "Healthy", "1": "Healthy", "2": "Healthy", "3": "Healthy"}'
  linkType: '[["N-A", "NV2", "NV1", "NV1"], ["NV2", "N-A", "NV1", "NV1"],
              ["NV1", "NV1", "N-A", "NV2"], ["NV1", "NV1", "NV2", "N-A"]]')");
  out.Add(DemoPod{"speech", "aligner-0", "v100-1", "cpu: 16, memory: 64Gi, aliyun.com/gpu: 2",
                  5 * kHour, Stage::kRunning, "topology.kubernetes.io/gpu-group: '2,3'"});
}

void AddSharing(Writer& out) {
  out.Add(DemoNode{"a10-1", "aliyun.accelerator/nvidia_name: NVIDIA-A10, pool: notebooks",
                   "aliyun.com/gpu-count: 2, aliyun.com/gpu-mem: 44"});
  out.Add(DemoPod{"vision", "notebook-0", "a10-1", "cpu: 4, memory: 16Gi, aliyun.com/gpu-mem: 11",
                  12 * kDay, Stage::kRunning, "ALIYUN_COM_GPU_MEM_IDX: 0"});

  out.Add(DemoNode{"l4-1",
                   "nvidia.com/gpu.product: NVIDIA-L4-SHARED, nvidia.com/gpu.count: 4, "
                   "nvidia.com/gpu.replicas: 4, pool: inference",
                   "nvidia.com/gpu: 16"});
  const std::string_view one = "cpu: 2, memory: 8Gi, nvidia.com/gpu: 1";
  out.Add(DemoPod{"search", "ranker-0", "l4-1", one, 19 * kDay, Stage::kRunning, "", "", "",
                  kStatefulSet});
  out.Add(DemoPod{"search", "ranker-1", "l4-1", one, 19 * kDay, Stage::kRunning, "", "", "",
                  kStatefulSet});

  out.Add(DemoNode{"a100-1",
                   "nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB, nvidia.com/gpu.count: 4, "
                   "nvidia.com/mig.strategy: mixed, pool: inference",
                   "nvidia.com/gpu: 3, nvidia.com/mig-3g.40gb: 2"});
  out.Add(DemoPod{"language", "chat-0", "a100-1", "cpu: 8, memory: 64Gi, nvidia.com/mig-3g.40gb: 1",
                  6 * kDay});
}

void AddNamedCards(Writer& out) {
  out.Add(DemoNode{.name = "a10-2",
                   .labels = "pool: notebooks",
                   .capacity = "nvidia.com/gpu: 20",
                   .annotations = "hami.io/node-nvidia-register: '"
                                  "GPU-de300000-0000-4000-8000-0000000000a1,10,23028,100,NVIDIA-"
                                  "NVIDIA A10,0,true,0,hami-core:"
                                  "GPU-de300000-0000-4000-8000-0000000000a2,10,23028,100,NVIDIA-"
                                  "NVIDIA A10,0,true,1,hami-core:'"});
  for (const std::string_view name : {"captions-0", "captions-1"}) {
    out.Add(DemoPod{"speech", name, "a10-2",
                    "cpu: 2, memory: 8Gi, nvidia.com/gpu: 1, nvidia.com/gpumem: 5757", 2 * kDay,
                    Stage::kRunning,
                    "hami.io/vgpu-devices-allocated: "
                    "'GPU-de300000-0000-4000-8000-0000000000a1,NVIDIA,5757,0:;'",
                    "", "", kStatefulSet});
  }

  // A pod without cards has taken the CPU that its second card would need.
  out.Add(DemoNode{"l40s-1", "pool: inference"});
  out.AddText(R"(kind: ResourceSlice
metadata: {name: l40s-1-gpu}
spec:
  driver: gpu.nvidia.com
  nodeName: l40s-1
  pool: {name: l40s-1, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes:
      productName: {string: NVIDIA L40S}
      uuid: {string: GPU-de300000-0000-4000-8000-0000000000b1}
    capacity: {memory: {value: 46068Mi}}
  - name: gpu-1
    attributes:
      productName: {string: NVIDIA L40S}
      uuid: {string: GPU-de300000-0000-4000-8000-0000000000b2}
    capacity: {memory: {value: 46068Mi}}
---
kind: ResourceClaim
metadata: {namespace: search, name: embedder}
status:
  allocation: {devices: {results: [{driver: gpu.nvidia.com, pool: l40s-1, device: gpu-0}]}}
  reservedFor: [{resource: pods, name: embedder-0}])");
  out.Add(DemoPod{"search", "embedder-0", "l40s-1", "cpu: 8, memory: 32Gi", 8 * kDay,
                  Stage::kRunning, "", "xpuview/standby: 'true'",
                  "resourceClaims: [{name: gpu, resourceClaimName: embedder}]", kStatefulSet});
  out.Add(DemoPod{"search", "indexer-0", "l40s-1", "cpu: 24, memory: 64Gi", 3 * kHour});
}

void AddAscend(Writer& out) {
  out.Add(
      DemoNode{"ascend-1",
               "servertype: Ascend910B-20, node.kubernetes.io/npu.chip.name: 910B3, pool: training",
               "huawei.com/Ascend910: 8"});
  out.Add(DemoPod{"language", "translate-0", "ascend-1",
                  "cpu: 64, memory: 512Gi, huawei.com/Ascend910: 4", 31 * kHour});
  out.Add(
      DemoNode{"ascend-2",
               "servertype: Ascend310P-8, node.kubernetes.io/npu.chip.name: 310P3, pool: inference",
               "huawei.com/Ascend310P: 3, huawei.com/Ascend310P-2c: 4"});
  out.Add(DemoPod{"vision", "ocr-0", "ascend-2",
                  "cpu: 3500m, memory: 4Gi, huawei.com/Ascend310P-2c: 1", 4 * kDay});
}

// One of each rule is broken: by pretrain, segmenter-1, aligner and the resizers.
void AddResourceGroups(Writer& out, Time now) {
  out.AddText(R"(kind: ConfigMap
metadata: {namespace: kube-system, name: xpuview-groups}
data:
  groups.yaml: |
    groups:
      - name: pretraining
        nodes: pool=training,nvidia.com/gpu.product=NVIDIA-H100-80GB-HBM3
        purpose: training
        tags: [infiniband, reserved]
        namespaces: [language, speech, vision]
        cpuLimit: 1.5
        timeouts: {run: 3d, idle: 2h}
      - name: research
        nodes: pool=training,nvidia.com/gpu.product!=NVIDIA-H100-80GB-HBM3
        purpose: training
        tags: [on-premises]
        namespaces: [language]
        timeouts: {run: 7d}
      - name: notebooks
        nodes: pool=notebooks
        purpose: both
        tags: [interactive]
        cpuLimit: 1
        timeouts: {run: 30d, idle: 4h}
      - name: serving
        nodes: pool=inference
        purpose: inference
        tags: [production])");
  for (const int number : {0, 1, 2}) {
    out.AddText(
        fmt::format("kind: Pod\n"
                    "metadata: {{namespace: vision, name: resizer-{0}, creationTimestamp: '{2}'}}\n"
                    "spec: {{nodeName: a10-{1}, containers: [{{name: main, resources: "
                    "{{requests: {{cpu: 4}}, limits: {{cpu: 96}}}}}}]}}\n"
                    "status: {{phase: Running, startTime: '{2}', containerStatuses: "
                    "[{{name: main, ready: true, state: {{running: {{}}}}}}]}}",
                    number, 1 + number % 2, FormatTime(now - 5 * kHour)));
  }
}

}  // namespace

std::vector<settings::Price> DemoPrices() {
  return {{"h100", 2.5}, {"a100", 1.4}, {"910b3", 1.2}, {"l40s", 0.9},
          {"v100", 0.6}, {"a10", 0.5},  {"l4", 0.4},    {"310p3", 0.3}};
}

std::string DemoObjects(Time now) {
  Writer out(now);
  out.Add(DemoNode{"control-1", "node-role.kubernetes.io/control-plane: ''"});
  out.Add(DemoPod{"kube-system", "coredns-0", "control-1", "cpu: 100m, memory: 170Mi", 142 * kDay});
  AddTraining(out);
  AddSharing(out);
  AddAscend(out);
  AddNamedCards(out);
  AddResourceGroups(out, now);
  return std::move(out).Finish();
}

}  // namespace xpuview::state

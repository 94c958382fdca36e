#include "fit/question.h"

namespace xpuview::fit {

Shape ShapeOf(const PodSet& set, const std::string& namespace_name) {
  return {set.role, set.count,
          Pod{.meta = {.namespace_name = namespace_name,
                       .labels = set.labels,
                       .annotations = set.annotations},
              .node_name = set.node_name,
              .phase = "Pending",
              .priority_class = set.priority_class,
              .claims = set.claims,
              .nodes = set.nodes,
              .scheduling = set.scheduling,
              .requests = set.requests,
              .limits = set.limits,
              .containers = set.containers}};
}

std::int64_t Question::Wanted() const {
  std::int64_t wanted = 0;
  for (const Shape& shape : shapes) wanted += std::min(shape.count, kMostPods + 1);
  return wanted;
}

Status CheckSize(const Question& question) {
  std::set<std::string_view> resources;
  for (const Shape& shape : question.shapes) {
    for (const auto& entry : shape.pod.requests) resources.insert(entry.name);
  }
  const auto over = [](std::size_t limit, std::string_view what) {
    return FailAs(ErrorKind::kBadInput, "the job asks for more than the limit of {} {}", limit,
                  what);
  };
  if (question.shapes.size() > kMostShapes) return over(kMostShapes, "sorts of pod");
  if (resources.size() > kMostResources) return over(kMostResources, "resources");
  return question.Wanted() > kMostPods ? over(kMostPods, "pods") : Status();
}

}  // namespace xpuview::fit

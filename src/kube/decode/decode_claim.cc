#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

// The same fields are in three messages, under different numbers. 0 is for none.
struct RequestNumbers {
  std::uint32_t class_name;
  std::uint32_t mode;
  std::uint32_t count;
  std::uint32_t admin_access;
  std::uint32_t capacity;
  std::uint32_t selectors;
  std::uint32_t tolerations;
};

DeviceRequest DecodeRequestBody(const Field& body, const RequestNumbers& numbers) {
  DeviceRequest request{.count = 1};
  bool all = false;
  body.ForEachField([&](const Field& field) {
    if (field.Is(numbers.class_name, "deviceClassName")) request.class_name = field.Text();
    if (field.Is(numbers.mode, "allocationMode")) all = field.Text() == "All";
    if (field.Is(numbers.count, "count")) request.count = std::max<std::int64_t>(1, field.Int64());
    if (field.Is(numbers.admin_access, "adminAccess")) request.admin_access = field.Bool();
    if (field.Is(numbers.capacity, "capacity")) request.in_part = true;
    if (field.Is(numbers.selectors, "selectors") || field.Is(numbers.tolerations, "tolerations")) {
      field.ForEachElement([&](const Field& /*entry*/) { request.narrowed = true; });
    }
  });
  if (all) request.count.reset();
  return request;
}

DeviceRequest DecodeRequest(const Field& message) {
  const bool is_flat = message.notes().api_version.ends_with("/v1beta1");
  std::optional<DeviceRequest> request;
  message.ForEachField([&](const Field& field) {
    if (field.Is(is_flat ? 0 : 2, "exactly")) {
      request = DecodeRequestBody(field, {1, 3, 4, 5, 7, 2, 6});
    }
    if (!field.Is(is_flat ? 7 : 3, "firstAvailable")) return;
    field.ForEachElement([&](const Field& choice) {
      if (request) {
        request->has_alternatives = true;
      } else {
        request = DecodeRequestBody(choice, {2, 4, 5, 0, is_flat ? 8U : 7U, 3, is_flat ? 7U : 6U});
      }
    });
  });
  return request ? *request : DecodeRequestBody(message, {2, 4, 5, 6, 9, 3, 8});
}

Allocation DecodeResult(const Field& result) {
  Allocation allocation;
  Resources consumed;
  result.ForEachField([&](const Field& field) {
    if (field.Is(2, "driver")) allocation.driver = field.Text();
    if (field.Is(3, "pool")) allocation.pool = field.Text();
    if (field.Is(4, "device")) allocation.device = field.Text();
    if (field.Is(5, "adminAccess")) allocation.admin_access = field.Bool();
    if (field.Is(10, "consumedCapacity")) field.ReadResources(consumed);
  });
  for (const auto& [name, amount] : consumed) allocation.consumed.Set(WithoutDomain(name), amount);
  return allocation;
}

// Both a spec and an allocation have a `devices`, whose first field is the list.
template <typename Element>
void AppendDevices(const Field& message, std::string_view list, std::vector<Element>& elements,
                   Element (*decode)(const Field&)) {
  message.ForEachField([&](const Field& devices) {
    if (!devices.Is(1, "devices")) return;
    devices.ForEachField([&](const Field& field) {
      if (!field.Is(1, list)) return;
      field.ForEachElement([&](const Field& entry) { elements.push_back(decode(entry)); });
    });
  });
}

void DecodeClaimStatus(const Field& status, ResourceClaim& claim) {
  status.ForEachField([&](const Field& field) {
    if (field.Is(1, "allocation")) {
      AppendDevices(field, "results", claim.allocations, DecodeResult);
      field.ForEachField([&](const Field& part) {
        if (part.Is(3, "nodeSelector")) claim.node_name = DecodeNodeSelector(part).SoleNode();
      });
    } else if (field.Is(2, "reservedFor")) {
      field.ForEachElement([&](const Field& user) {
        if (user.TextOf(3, "resource") != "pods" || !user.TextOf(1, "apiGroup").empty()) return;
        claim.reserved_for.push_back(
            {std::string(user.TextOf(4, "name")), std::string(user.TextOf(5, "uid"))});
      });
    }
  });
}

}  // namespace

std::vector<DeviceRequest> DecodeDeviceRequests(const Field& spec) {
  std::vector<DeviceRequest> requests;
  AppendDevices(spec, "requests", requests, DecodeRequest);
  spec.ForEachField([&](const Field& devices) {
    if (!devices.Is(1, "devices")) return;
    devices.ForEachField([&](const Field& field) {
      if (!field.Is(2, "constraints")) return;
      field.ForEachElement([&](const Field& /*constraint*/) {
        for (DeviceRequest& request : requests) request.narrowed = true;
      });
    });
  });
  return requests;
}

ResourceClaim DecodeResourceClaim(const Field& object, const Sink& sink) {
  ResourceClaim claim;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) claim.meta = DecodeMeta(field, sink);
    if (field.Is(2, "spec")) claim.requests = DecodeDeviceRequests(field);
    if (field.Is(3, "status")) DecodeClaimStatus(field, claim);
  });
  claim.meta.unreadable = object.notes().shape_flaws > 0;
  for (const Allocation& allocation : claim.allocations) {
    if (!allocation.driver.empty() && !allocation.device.empty()) continue;
    object.notes().Flag("a result names no driver or no device");
    claim.meta.unreadable = true;
  }
  return claim;
}

}  // namespace xpuview::kube

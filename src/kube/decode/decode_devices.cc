// The objects that say which devices there are.
#include "base/text.h"
#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

// {"value": QUANTITY} by name.
void ReadAmounts(const Field& map, Resources& amounts) {
  map.ForEachEntry([&](std::string_view name, const Field& entry) {
    entry.ForEachField([&](const Field& field) {
      if (field.Is(1, "value")) amounts.Set(WithoutDomain(name), field.Amount(name));
    });
  });
}

CounterSet DecodeCounterSet(const Field& message, std::string_view name_key) {
  CounterSet set;
  message.ForEachField([&](const Field& field) {
    if (field.Is(1, name_key)) set.name = field.Text();
    if (field.Is(2, "counters")) ReadAmounts(field, set.counters);
  });
  return set;
}

std::string_view AttributeText(const Field& attribute) {
  std::string_view text;
  attribute.ForEachField([&](const Field& field) {
    if (field.Is(2, "int")) {
      text = field.notes().spelt_values.emplace_front(std::to_string(field.Int64()));
    }
    if (field.Is(3, "bool")) text = field.Bool() ? "true" : "false";
    if (field.Is(4, "string") || field.Is(5, "version")) text = field.Text();
  });
  return text;
}

// v1beta1 has these fields in a message of their own, where each number is one less.
void DecodeDeviceBody(const Field& body, std::uint32_t first, const Sink& sink, Device& device) {
  std::vector<StringMap::Entry> attributes;
  body.ForEachField([&](const Field& field) {
    if (field.Is(first, "attributes")) {
      field.ForEachEntry([&](std::string_view key, const Field& value) {
        const std::string_view name = WithoutDomain(key);
        if (sink.WantsAttribute(name)) attributes.emplace_back(name, AttributeText(value));
      });
    } else if (field.Is(first + 1, "capacity")) {
      ReadAmounts(field, device.capacity);
    } else if (field.Is(first + 2, "consumesCounters")) {
      field.ForEachElement([&](const Field& entry) {
        device.consumes.push_back(DecodeCounterSet(entry, "counterSet"));
      });
    } else if (field.Is(first + 3, "nodeName")) {
      device.node_name = field.Text();
    } else if (field.Is(first + 4, "nodeSelector")) {
      device.node_name = DecodeNodeSelector(field).SoleNode();
    } else if (field.Is(first + 6, "taints")) {
      field.ForEachElement(
          [&](const Field& taint) { device.taints.push_back(DecodeTaint(taint)); });
    } else if (field.Is(first + 10, "allowMultipleAllocations")) {
      device.shareable = field.Bool();
    }
  });
  device.attributes = StringMap(std::move(attributes));
}

Device DecodeDevice(const Field& message, const Sink& sink) {
  Device device{.name = std::string(message.TextOf(1, "name"))};
  std::optional<Field> basic;
  if (message.IsJson() || message.notes().api_version.ends_with("/v1beta1")) {
    message.ForEachField([&](const Field& field) {
      if (field.Is(2, "basic")) basic = field;
    });
  }
  DecodeDeviceBody(basic.value_or(message), basic ? 1 : 2, sink, device);
  if (device.name.empty()) message.notes().Flag("a device has no name");
  return device;
}

void DecodeSliceSpec(const Field& spec, const Sink& sink, ResourceSlice& slice) {
  spec.ForEachField([&](const Field& field) {
    if (field.Is(1, "driver")) {
      slice.driver = field.Text();
    } else if (field.Is(2, "pool")) {
      field.ForEachField([&](const Field& part) {
        if (part.Is(1, "name")) slice.pool = part.Text();
        if (part.Is(2, "generation")) slice.generation = part.Int64();
        if (part.Is(3, "resourceSliceCount")) slice.slice_count = part.Int64();
      });
    } else if (field.Is(3, "nodeName")) {
      if (!field.Text().empty()) slice.node_name = field.Text();
    } else if (field.Is(4, "nodeSelector")) {
      slice.node_name = DecodeNodeSelector(field).SoleNode();
    } else if (field.Is(6, "devices")) {
      field.ForEachElement(
          [&](const Field& entry) { slice.devices.push_back(DecodeDevice(entry, sink)); });
    } else if (field.Is(8, "sharedCounters")) {
      field.ForEachElement([&](const Field& entry) {
        slice.counter_sets.push_back(DecodeCounterSet(entry, "name"));
      });
    }
  });
}

// The text that a CEL expression first compares `subject` with: `device.driver == 'gpu.x.com'`.
std::string_view ComparedWith(std::string_view expression, std::string_view subject) {
  const std::size_t at = expression.find(subject);
  if (at == std::string_view::npos) return {};
  std::string_view rest = Trim(expression.substr(at + subject.size()));
  if (!ConsumePrefix(rest, "==")) return {};
  rest = Trim(rest);
  if (!ConsumePrefix(rest, "'") && !ConsumePrefix(rest, "\"")) return {};
  return rest.substr(0, rest.find_first_of("'\""));
}

// Whether it is no more than `device.driver == 'x' && device.attributes['x'].type == 'gpu'`.
bool TestsDriverAndType(std::string_view expression) {
  const auto is_comparison = [](std::string_view term) {
    const std::size_t at = term.find("==");
    const std::string_view subject = Trim(term.substr(0, at));
    return at != std::string_view::npos &&
           term.find_first_of("|!(?", 0) == std::string_view::npos &&
           (subject == "device.driver" || (subject.ends_with(".type") && !Contains(term, "vfio")));
  };
  return std::ranges::all_of(Split(expression, '&'), [&](std::string_view term) {
    return Trim(term).empty() || is_comparison(term);
  });
}

void DecodeClassSelector(const Field& selector, DeviceClass& device_class) {
  selector.ForEachField([&](const Field& field) {
    if (!field.Is(1, "cel")) return;
    const std::string_view expression = field.TextOf(1, "expression");
    if (device_class.driver.empty()) {
      device_class.driver = ComparedWith(expression, "device.driver");
    }
    device_class.narrowed |= !TestsDriverAndType(expression);
    const std::string_view type = ComparedWith(expression, ".type");
    device_class.in_part |= type == "mig" || type == "vf" || type.ends_with("partition") ||
                            Contains(expression, ".profile");
  });
}

}  // namespace

ResourceSlice DecodeResourceSlice(const Field& object, const Sink& sink) {
  ResourceSlice slice;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) slice.meta = DecodeMeta(field, sink);
    if (field.Is(2, "spec")) DecodeSliceSpec(field, sink, slice);
  });
  if (slice.driver.empty()) object.notes().Flag("it names no driver");
  slice.meta.unreadable = object.notes().shape_flaws > 0 || slice.driver.empty();
  return slice;
}

DeviceClass DecodeDeviceClass(const Field& object, const Sink& sink) {
  DeviceClass device_class;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) device_class.meta = DecodeMeta(field, sink);
    if (!field.Is(2, "spec")) return;
    field.ForEachField([&](const Field& part) {
      if (part.Is(4, "extendedResourceName")) device_class.extended_resource = part.Text();
      if (!part.Is(1, "selectors")) return;
      part.ForEachElement([&](const Field& entry) { DecodeClassSelector(entry, device_class); });
    });
  });
  return device_class;
}

DeviceTaintRule DecodeDeviceTaintRule(const Field& object, const Sink& sink) {
  DeviceTaintRule rule;
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) rule.meta = DecodeMeta(field, sink);
    if (!field.Is(2, "spec")) return;
    field.ForEachField([&](const Field& part) {
      if (part.Is(2, "taint")) rule.taint = DecodeTaint(part);
      if (!part.Is(1, "deviceSelector")) return;
      rule.has_selector = true;
      rule.driver = part.TextOf(2, "driver");
      rule.pool = part.TextOf(3, "pool");
      rule.device = part.TextOf(4, "device");
      // Up to 1.34 a rule could also select by class or by CEL, which is not evaluated here.
      part.ForEachField([&](const Field& other) {
        rule.narrowed |= other.Is(1, "deviceClassName") || other.Is(5, "selectors");
      });
    });
  });
  rule.meta.unreadable = object.notes().shape_flaws > 0;
  return rule;
}

// A custom resource, so never protobuf.
Inventory DecodeInventory(const Field& object, const Sink& sink) {
  Inventory inventory;
  const auto add = [&](const Field& entry) {
    if (entry.TextOf(0, "type") != "gpu") return;
    Inventory::Gpu& gpu = inventory.gpus.emplace_back();
    entry.ForEachField([&](const Field& field) {
      if (field.IsJsonOnly("id")) gpu.uuid = field.Text();
      if (field.IsJsonOnly("minor")) gpu.minor = field.Int();
      if (field.IsJsonOnly("health")) gpu.healthy = field.Bool();
      if (field.IsJsonOnly("resources")) field.ReadResources(gpu.resources);
    });
  };
  object.ForEachField([&](const Field& field) {
    if (field.Is(1, "metadata")) inventory.meta = DecodeMeta(field, sink);
    if (!field.IsJsonOnly("spec")) return;
    field.ForEachField([&](const Field& part) {
      if (part.IsJsonOnly("devices")) part.ForEachElement(add);
    });
  });
  inventory.meta.unreadable = object.notes().shape_flaws > 0;
  return inventory;
}

}  // namespace xpuview::kube

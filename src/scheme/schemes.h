// The schemes, one file each. A Count function adds the pools that it recognises and claims their
// resources, so that no later scheme counts the same cards again.
#pragma once

#include <string_view>

#include "scheme/tally.h"

namespace xpuview::scheme {

void CountDra(Tally& tally);
bool MayClaimAccelerator(const Pod& pod, const ClusterFacts& facts);

void CountGpuShare(Tally& tally);
bool IsGpuShareAnnotation(std::string_view key);

void CountTopology(Tally& tally);
bool IsTopologyAnnotation(std::string_view key);
bool IsTopologyData(std::string_view key);

void CountHami(Tally& tally);
bool IsHamiAnnotation(std::string_view key);
bool HasHamiRecord(const Pod& pod);
std::string_view HamiReservedNode(const Pod& pod);

void CountAscend(Tally& tally);
bool IsAscendAnnotation(std::string_view key);
bool IsDeviceInfoData(std::string_view key);

void CountMig(Tally& tally);

void CountReplicas(Tally& tally);

void CountKoordinator(Tally& tally);
bool IsKoordinatorAnnotation(std::string_view key);

void CountAmdPartitions(Tally& tally);
void CountIntelShares(Tally& tally);
void CountCambricon(Tally& tally);
void CountNeuron(Tally& tally);
void CountWhole(Tally& tally);
// For a node on which both HAMi's plugin and the vendor's own advertise cards.
void DoubtOverlaps(Tally& tally);

// Divides cards that CountWhole has counted.
void CountKai(Tally& tally);
bool IsKaiAnnotation(std::string_view key);

// What the settings declare.
using Counter = Account (*)(const NodeRecords&, const ClusterFacts&);
Account CountUnderBuiltInNames(const NodeRecords& records, const ClusterFacts& facts,
                               Counter count);
void CountDeclaredParts(Tally& tally);
void DescribeAsDeclared(Account& account, const Node& node, const Catalog& catalog);

// For accelerator resources that no scheme has claimed.
void MarkUncountedShares(Tally& tally);
// For a node in which no scheme has found anything.
void MarkSilentCards(Tally& tally);

}  // namespace xpuview::scheme

<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0xf" complete_nodeset="0xf" allowed_cpuset="0xff" allowed_nodeset="0xf">
    <info name="HostName" value="gpu01"/>
    <object type="Package" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x3" complete_nodeset="0x3">
      <object type="Group" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1">
        <object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" local_memory="17179869184"/>
        <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
        <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
        <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0300 [1a03:2000] [0000:0000] 00">
          <object type="OSDev" name="card0" osdev_type="1"/>
        </object>
        <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0200 [8086:1533] [0000:0000] 00">
          <object type="OSDev" name="eno1" osdev_type="2"><info name="Address" value="02:00:00:00:00:01"/></object>
        </object>
      </object>
      <object type="Group" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2">
        <object type="NUMANode" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" local_memory="17179869184"/>
        <object type="Core" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
        <object type="Core" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
        <object type="PCIDev" pci_busid="0000:41:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda0" osdev_type="5"/>
          <object type="OSDev" name="opencl0d0" osdev_type="5"/>
          <object type="OSDev" name="nvml0" osdev_type="1"><info name="NVIDIAUUID" value="GPU-00000000-0000-0000-0000-000000000000"/></object>
        </object>
        <object type="PCIDev" pci_busid="0000:42:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda1" osdev_type="5"/>
          <object type="OSDev" name="opencl0d1" osdev_type="5"/>
          <object type="OSDev" name="nvml1" osdev_type="1"><info name="NVIDIAUUID" value="GPU-00000000-0000-0000-0000-000000000001"/></object>
        </object>
        <object type="PCIDev" pci_busid="0000:44:00.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
          <object type="OSDev" name="ib0" osdev_type="2"/>
          <object type="OSDev" name="mlx5_0" osdev_type="3"><info name="NodeGUID" value="0200:0000:0000:0000"/></object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0xc" complete_nodeset="0xc">
      <object type="Group" cpuset="0x30" complete_cpuset="0x30" nodeset="0x4" complete_nodeset="0x4">
        <object type="NUMANode" os_index="2" cpuset="0x30" complete_cpuset="0x30" nodeset="0x4" complete_nodeset="0x4" local_memory="17179869184"/>
        <object type="Core" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x4" complete_nodeset="0x4">
          <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x4" complete_nodeset="0x4"/>
        </object>
        <object type="Core" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x4" complete_nodeset="0x4">
          <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x4" complete_nodeset="0x4"/>
        </object>
      </object>
      <object type="Group" cpuset="0xc0" complete_cpuset="0xc0" nodeset="0x8" complete_nodeset="0x8">
        <object type="NUMANode" os_index="3" cpuset="0xc0" complete_cpuset="0xc0" nodeset="0x8" complete_nodeset="0x8" local_memory="17179869184"/>
        <object type="Core" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x8" complete_nodeset="0x8">
          <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x8" complete_nodeset="0x8"/>
        </object>
        <object type="Core" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x8" complete_nodeset="0x8">
          <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x8" complete_nodeset="0x8"/>
        </object>
        <object type="PCIDev" pci_busid="0000:c1:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda2" osdev_type="5"/>
          <object type="OSDev" name="opencl0d2" osdev_type="5"/>
          <object type="OSDev" name="nvml2" osdev_type="1"><info name="NVIDIAUUID" value="GPU-00000000-0000-0000-0000-000000000002"/></object>
        </object>
        <object type="PCIDev" pci_busid="0000:c2:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda3" osdev_type="5"/>
          <object type="OSDev" name="opencl0d3" osdev_type="5"/>
          <object type="OSDev" name="nvml3" osdev_type="1"><info name="NVIDIAUUID" value="GPU-00000000-0000-0000-0000-000000000003"/></object>
        </object>
        <object type="PCIDev" pci_busid="0000:c4:00.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
          <object type="OSDev" name="ib1" osdev_type="2"/>
          <object type="OSDev" name="mlx5_1" osdev_type="3"><info name="NodeGUID" value="0200:0000:0000:0001"/></object>
        </object>
      </object>
    </object>
  </object>
</topology>

<?xml version="1.0" encoding="UTF-8"?>
<!-- The program as it runs outside the checkout: the launcher and the jars. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>program</id>
  <files>
    <file>
      <source>../bin/gpu-vitals</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>

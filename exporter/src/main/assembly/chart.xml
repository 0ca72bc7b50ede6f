<?xml version="1.0" encoding="UTF-8"?>
<!-- The chart as "helm package" lays it out, so that the build needs no Helm. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>chart</id>
  <formats>
    <format>tgz</format>
  </formats>
  <baseDirectory>gpu-vitals</baseDirectory>
  <fileSets>
    <fileSet>
      <directory>../deploy/chart</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
